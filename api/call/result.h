/* What a command gives back. A form makes each part when it is first asked for, and the result keeps it. */
#pragma once

#include "analysis/store/output.h"
#include "analysis/studies/study.h"
#include "include/shardsim/shardsim.h"

#define SUMMARY_FILE_NAME "summary.json"

/* Any may be NULL. The caller frees the texts. */
typedef struct {
    char *(*json)(const ShardsimResult *result);
    char *(*text)(const ShardsimResult *result);
    /* All that its folder holds but the report. The result has its `json` by then. */
    void (*add_files)(Output *output, const ShardsimResult *result);
    /* As in report.h. */
    bool (*add_report)(Output *output, const ShardsimResult *result, GError **undrawn);
} ResultForm;

struct ShardsimResult {
    const char *command;
    const ResultForm *form; /* never NULL */
    const void *subject;    /* for the form */
    const Record *record;   /* of a run, or NULL */
    const Study *study;     /* or NULL */
    GPtrArray *failures;    /* texts; with any, the status is SHARDSIM_STATUS_UNMET */

    /* A command may set these itself, in place of a form. */
    const char *json, *text;
    Output *files, *report;
    GError *undrawn; /* why the report has no charts */

    bool is_document; /* its text is for a file, and is printed as it is */
    bool prints_json;
    const char *folder; /* or NULL */
    bool has_saved_report;

    const char *output;
    GHashTable *tables, *file_texts; /* by name; NULL until one is asked for */
    GMutex lock;                     /* over all that is made on demand */
    Arena *arena;
};

/* `command` is not copied. */
ShardsimResult *result_new(const char *command);
void result_free(ShardsimResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShardsimResult, result_free)

/* Takes the text. */
void result_set_document(ShardsimResult *result, char *text);
void result_add_failure(ShardsimResult *result, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* An output in memory, which the result owns. */
Output *result_new_output(ShardsimResult *result);
/* The `add_files` of a result that has only summary.json. */
void result_add_summary(Output *output, const ShardsimResult *result);

/* Each makes its part if need be. All but the text are NULL if the result has none. */
const char *result_json(ShardsimResult *result);
const char *result_text(ShardsimResult *result);
const Output *result_files(ShardsimResult *result);
const Output *result_report(ShardsimResult *result);

/* Adds its files to `output`, and commits that. */
bool result_commit(ShardsimResult *result, Output *output, bool with_report, GError **error);
