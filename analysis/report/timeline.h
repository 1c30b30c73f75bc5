/* Charts of the whole cluster over time, for one run or for several. */
#pragma once

#include "analysis/report/chart.h"
#include "analysis/report/report.h"

/* An empty chart that spans the run, with its events marked. */
Chart *timeline_add(GPtrArray *charts, const char *name, const char *title, const Record *record);
void timeline_add_watermarks(Chart *chart, const Record *record);

void timeline_add_skews(GPtrArray *charts, const Record *record);
void timeline_add_missing(GPtrArray *charts, const Record *record);
void timeline_add_traffic(GPtrArray *charts, const Record *record);
/* A chart for each measure, with a line for each run. */
void timeline_add_comparison(GPtrArray *charts, const LabelledRun *runs, size_t count);
