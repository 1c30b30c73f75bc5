#include "cli/publish.h"

#include <string.h>

#include "analysis/report/report.h"
#include "analysis/store/result_file.h"
#include "analysis/studies/present/overview.h"
#include "analysis/studies/present/study_summary.h"

bool publish_study(const Study *study, const CommonFlags *flags, Output *output, GError **error)
{
    char *summary = study_summary_text(study);
    output_add(output, SUMMARY_FILE_NAME, g_bytes_new_take(summary, strlen(summary)));
    output_add(output, RESULT_FILE_NAME, study_file_encode(study));
    g_autoptr(GError) undrawn = NULL;
    if (!flags->no_report)
        report_add_study(output, study, (ReportOptions){ 0 }, &undrawn);
    if (!output_commit(output, error))
        return false;
    common_note_undrawn(undrawn);
    g_autofree char *overview = flags->json ? NULL : overview_text(study);
    if (flags->json)
        fputs(summary, stdout);
    else
        common_print_verdict(flags, overview);
    return true;
}
