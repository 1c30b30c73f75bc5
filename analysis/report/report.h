/* report.html and charts/, for a run, for several runs laid over one another, or for a study.
 *
 * Each function always adds the page. If the charts cannot be drawn it returns false, with an error that says what to
 * install, and the page says so too. The output is still fit to commit, so that no result is lost for want of gnuplot.
 */
#pragma once

#include "analysis/store/output.h"
#include "models/record/record.h"

#define REPORT_FILE_NAME "report.html"

/* The SVG files are always written; PNG or PDF files stand beside them. */
typedef enum { CHART_SVG, CHART_PNG, CHART_PDF } ChartFormat;

/* Indexed by ChartFormat; ends with NULL. */
extern const char *const chart_format_names[];

typedef struct Observed Observed;

/* All zero is the default. */
typedef struct {
    ChartFormat format;
    const Observed *observed; /* from observed.h; not for a study */
} ReportOptions;

/* `label` tells the run from the others. */
typedef struct {
    const char *label;
    const Record *record;
} LabelledRun;

/* As many as there are colours that can be told apart. */
enum { REPORT_MOST_RUNS = 7 };

/* The files that a run's report may have in the default format, for output_open. Ends with NULL. */
extern const char *const report_run_files[];

struct Study;

bool report_add_run(Output *output, const Record *record, ReportOptions options, GError **error);
bool report_add_comparison(Output *output, const LabelledRun *runs, size_t count, ReportOptions options,
                           GError **error);
bool report_add_study(Output *output, const struct Study *study, ReportOptions options, GError **error);
