#include "api/call/forms.h"

#include "analysis/metrics/summary.h"
#include "analysis/metrics/verdict.h"
#include "analysis/report/report.h"
#include "analysis/runbook/runbook.h"
#include "analysis/store/result_file.h"
#include "analysis/studies/present/overview.h"
#include "analysis/studies/present/study_summary.h"
#include "sim/util/each.h"

typedef struct {
    size_t line_count;
    bool has_omission;
    char *runbook;
} RunRemarks;

static void free_remarks(void *remarks)
{
    g_free(((RunRemarks *)remarks)->runbook);
    g_free(remarks);
}

static char *run_json(const ShardsimResult *result)
{
    return summary_text(result->record);
}

static char *run_text(const ShardsimResult *result)
{
    const RunRemarks *remarks = result->subject;
    g_autofree char *verdict = verdict_text(result->record);
    if (remarks->line_count == 0)
        return g_steal_pointer(&verdict);
    return g_strdup_printf("%sExpect lines that hold: %zu of %zu%s.\n", verdict,
                           remarks->line_count + remarks->has_omission - result->failures->len, remarks->line_count,
                           remarks->has_omission ? EXPECT_OMISSION_REMARK : "");
}

static void add_run_files(Output *output, const ShardsimResult *result)
{
    const RunRemarks *remarks = result->subject;
    output_add(output, RESULT_FILE_NAME, result_file_encode(result->record));
    result_add_summary(output, result);
    if (remarks->runbook)
        output_add_text(output, RUNBOOK_FILE_NAME, remarks->runbook);
}

static bool add_run_report(Output *output, const ShardsimResult *result, GError **undrawn)
{
    return report_add_run(output, result->record, (ReportOptions){ 0 }, undrawn);
}

void result_hold_run(ShardsimResult *result, const Record *record, const Expectations *expectations, size_t line_count,
                     const char *runbook)
{
    static const ResultForm form = { run_json, run_text, add_run_files, add_run_report };
    RunRemarks *remarks = arena_own(result->arena, g_new0(RunRemarks, 1), free_remarks);
    remarks->runbook = g_strdup(runbook);
    result->form = &form;
    result->subject = remarks;
    result->record = record;
    if (!expectations)
        return;
    g_autofree char *omission = expectations_omission(expectations, record);
    g_autoptr(GPtrArray) failures = expectations_failures(expectations, record);
    remarks->line_count = line_count;
    remarks->has_omission = omission != NULL;
    EACH_POINTER (failures, const char, failure)
        result_add_failure(result, "%s", failure);
}

static char *study_json(const ShardsimResult *result)
{
    return study_summary_text(result->study);
}

static char *study_text(const ShardsimResult *result)
{
    return overview_text(result->study);
}

static void add_study_files(Output *output, const ShardsimResult *result)
{
    result_add_summary(output, result);
    output_add(output, RESULT_FILE_NAME, study_file_encode(result->study));
}

static bool add_study_report(Output *output, const ShardsimResult *result, GError **undrawn)
{
    return report_add_study(output, result->study, (ReportOptions){ 0 }, undrawn);
}

void result_hold_study(ShardsimResult *result, const Study *study)
{
    static const ResultForm form = { study_json, study_text, add_study_files, add_study_report };
    result->form = &form;
    result->study = study;
    if (study->kind == STUDY_PLAN && study->answer == STUDY_NONE)
        result_add_failure(result, "no value of %s serves", study->keys[0].name);
    if (study->kind == STUDY_TUNE && study->answer == STUDY_NONE)
        result_add_failure(result, "%s", study->tuning.open == 0 ? "no point serves" : "no point was found to serve");
}
