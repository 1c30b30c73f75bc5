/* libshardsim: all that the shardsim program can do, as a library. docs/library.md has an example.
 *
 * A request names a command, and takes options as the command line takes flags. Executing it gives a result or an
 * error. The library prints nothing, handles no signal, and writes no file unless an option names one.
 *
 * Any thread may call any function. A request belongs to one thread at a time; scenarios and results may be shared.
 * Texts are UTF-8. Those given are copied, and those returned last as long as the handle that they came from. Each
 * `_free` accepts NULL. `error` may be NULL; if not, a call that fails sets it, and the caller frees it.
 */
#ifndef SHARDSIM_SHARDSIM_H
#define SHARDSIM_SHARDSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "policy.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct ShardsimError ShardsimError;
typedef struct ShardsimRequest ShardsimRequest;
typedef struct ShardsimScenario ShardsimScenario;
typedef struct ShardsimResult ShardsimResult;

/* Such as "0.4.0". */
const char *shardsim_version(void);

/* Errors */

/* The first four are the program's exit statuses. A result has one of the first two, and an error one of the rest. */
typedef enum {
    SHARDSIM_STATUS_DONE = 0,
    SHARDSIM_STATUS_UNMET = 1, /* an expect line failed, or a search found nothing that serves */
    SHARDSIM_STATUS_BAD_INPUT = 2,
    SHARDSIM_STATUS_FAULT = 3,
    SHARDSIM_STATUS_CANCELLED = 4
} ShardsimStatus;

ShardsimStatus shardsim_error_status(const ShardsimError *error);
/* As the program prints it. */
const char *shardsim_error_message(const ShardsimError *error);
void shardsim_error_free(ShardsimError *error);

/* Commands and their options. The library owns these structs, and later versions may add members at their ends. */

typedef enum {
    SHARDSIM_OPTION_SWITCH = 0, /* it takes no value */
    SHARDSIM_OPTION_TEXT = 1,   /* the last value counts */
    SHARDSIM_OPTION_LIST = 2    /* each value counts */
} ShardsimOptionKind;

typedef struct {
    const char *name; /* the flag without its dashes, such as "no-report" */
    ShardsimOptionKind kind;
    const char *help;       /* NULL for another spelling, which help leaves out */
    const char *value_name; /* as help shows it; NULL for a switch */
    char letter;            /* of the short flag, or 0 */
} ShardsimOption;

typedef struct {
    const char *name;
    const char *operand; /* as help shows it; NULL if it takes none */
    const char *summary;
} ShardsimCommand;

/* Each gives NULL past the last. */
const ShardsimCommand *shardsim_command_at(size_t index);
const ShardsimOption *shardsim_option_at(const ShardsimCommand *command, size_t index);

/* Requests */

ShardsimRequest *shardsim_request_new(const char *command, ShardsimError **error);
void shardsim_request_free(ShardsimRequest *request);
const ShardsimCommand *shardsim_request_command(const ShardsimRequest *request);

/* What follows the command on a command line and is no flag: most often the path of a scenario or of results. */
void shardsim_request_add_operand(ShardsimRequest *request, const char *operand);
/* As --NAME VALUE; `value` is NULL for a switch. An unknown name fails here, and a bad value on execution. */
bool shardsim_request_add_option(ShardsimRequest *request, const char *name, const char *value, ShardsimError **error);
/* Without the option "output", results are saved under results/, as the program saves them. */
void shardsim_request_use_default_folder(ShardsimRequest *request);
/* If mpirun started the process, its ranks share the runs, and all but rank 0 get an empty result. MPI allows this for
 * one execution in a process. */
void shardsim_request_join_ranks(ShardsimRequest *request);

/* Either stands for the operand SCENARIO. `text` is YAML or JSON, and is read as if it were the file `path`, which
 * need not exist: that names it in messages, and files that it names are found from that folder. */
void shardsim_request_set_scenario_text(ShardsimRequest *request, const char *text, const char *path);
void shardsim_request_set_scenario(ShardsimRequest *request, ShardsimScenario *scenario);

/* A plug-in in memory, in place of the option "policy". The struct is copied; its name and functions must last until
 * the execution ends. `identity` must change whenever its behaviour does, since a study resumes by it. */
void shardsim_request_set_policy(ShardsimRequest *request, const ShardsimPlugin *plugin, const char *identity);
/* The same, but it decides only where an option has `name` in place of a path, as in "vary" policy=stock,NAME. */
void shardsim_request_offer_policy(ShardsimRequest *request, const char *name, const ShardsimPlugin *plugin,
                                   const char *identity);

/* Callbacks run on the thread that executes the request. */

/* `kind` is "note", or for import and calibrate also "found", "assumed" or "fit". */
typedef void (*ShardsimNoteFunction)(void *context, const char *kind, const char *text);
void shardsim_request_on_note(ShardsimRequest *request, ShardsimNoteFunction note, void *context);

typedef enum {
    SHARDSIM_STAGE_PLACING = 0, /* a run places its data before time 0 */
    SHARDSIM_STAGE_RUNNING = 1,
    SHARDSIM_STAGE_FINISHING = 2 /* the simulating is over */
} ShardsimStage;

typedef struct {
    ShardsimStage stage;
    double share;       /* of the work that is done, from 0 to 1 */
    const char *detail; /* such as "3 of 20 runs, about 5s left" */
    const char *brief;  /* the same, less what a bar of `share` shows */
} ShardsimProgress;

/* Called at each new stage, and up to 50 times a second. False cancels the execution, which ends its workers. */
typedef bool (*ShardsimProgressFunction)(void *context, const ShardsimProgress *progress);
void shardsim_request_on_progress(ShardsimRequest *request, ShardsimProgressFunction progress, void *context);

/* Commands of many runs fork worker processes. This replaces fork(2) for them, and returns what that does. A worker
 * calls the policy's functions, and never returns to the caller of shardsim_execute. */
typedef int (*ShardsimForkFunction)(void *context);
void shardsim_request_on_fork(ShardsimRequest *request, ShardsimForkFunction fork, void *context);

/* With this, export hands its table over in pieces, and the result's text is empty. False ends the writing. */
typedef bool (*ShardsimWriteFunction)(void *context, const char *bytes, size_t size);
void shardsim_request_on_write(ShardsimRequest *request, ShardsimWriteFunction write, void *context);

/* Carries the request out. It can be changed and executed again, and may be freed before the result. */
ShardsimResult *shardsim_execute(const ShardsimRequest *request, ShardsimError **error);

/* Scenarios */

/* Reads and checks the request's scenario with its "set" options, and gives its notes, once for many requests. Their
 * own "set" options come after these. A request holds on to its scenario, so either may be freed first. */
ShardsimScenario *shardsim_scenario_load(const ShardsimRequest *request, ShardsimError **error);
void shardsim_scenario_free(ShardsimScenario *scenario);
const char *shardsim_scenario_name(const ShardsimScenario *scenario);
/* YAML that stands alone, with its includes and changes in it. */
const char *shardsim_scenario_yaml(ShardsimScenario *scenario);

/* Results */

/* Of a run, sweep, plan or tune, from its folder or its results.h5. */
ShardsimResult *shardsim_result_open(const char *path, ShardsimError **error);
void shardsim_result_free(ShardsimResult *result);

/* The name of the command that made it. */
const char *shardsim_result_command(const ShardsimResult *result);
ShardsimStatus shardsim_result_status(const ShardsimResult *result);
/* What --json prints, or NULL if the command has no such flag. */
const char *shardsim_result_json(ShardsimResult *result);
/* The answer for a person to read, or the document that the command makes. */
const char *shardsim_result_text(ShardsimResult *result);
/* All that the program prints on standard output: one of those two, and where the results were saved. */
const char *shardsim_result_output(ShardsimResult *result);
/* The lines that say why the status is SHARDSIM_STATUS_UNMET. NULL past the last. */
const char *shardsim_result_failure_at(const ShardsimResult *result, size_t index);
/* Where the execution saved it, or NULL. */
const char *shardsim_result_folder(const ShardsimResult *result);

/* A file of its folder, made in memory: "report.html", which stands alone, "results.h5", "runbook.md" or
 * "charts/disk.svg", for example. A NUL follows the bytes, and `size` may be NULL. */
const char *shardsim_result_file(ShardsimResult *result, const char *name, size_t *size, ShardsimError **error);
/* Writes the folder as the option "output" would have. */
bool shardsim_result_save(ShardsimResult *result, const char *folder, bool with_report, ShardsimError **error);

/* Tables are those of `shardsim export`, in seconds and bytes. The result owns them. */

typedef enum {
    SHARDSIM_COLUMN_DOUBLE = 0, /* NaN for null */
    SHARDSIM_COLUMN_UINT32 = 1,
    SHARDSIM_COLUMN_UINT64 = 2,
    SHARDSIM_COLUMN_BOOL = 3, /* one byte */
    SHARDSIM_COLUMN_NAME = 4  /* a uint32_t index into `names`; UINT32_MAX for null */
} ShardsimColumnType;

typedef struct {
    const char *name;
    ShardsimColumnType type;
    size_t row_count;
    const void *first; /* row i is `i * stride` bytes after this */
    size_t stride;
    const char *const *names; /* two may be equal */
    size_t name_count;
} ShardsimColumn;

typedef struct ShardsimTable ShardsimTable;

/* NULL past the last. A run has "moves", "nodes", "cluster", "placement", "events" and "figures", and a study "runs".
 */
const char *shardsim_result_table_name_at(const ShardsimResult *result, size_t index);
const ShardsimTable *shardsim_result_table(ShardsimResult *result, const char *name, ShardsimError **error);
/* NULL past the last. */
const ShardsimColumn *shardsim_table_column_at(const ShardsimTable *table, size_t index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
