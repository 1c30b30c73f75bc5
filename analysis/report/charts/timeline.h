/* Charts of the whole cluster over time, for one run or for several. */
#pragma once

#include "analysis/report/charts/chart.h"
#include "analysis/report/report.h"

typedef struct {
    const char *name, *title, *label;
    double (*measure)(const Record *record, const Sample *sample);
    MetricUnit unit;
    bool is_step; /* it stands for the time since the sample before */
} Measure;

/* Ends with a row that has no name. */
extern const Measure timeline_measures[];

/* An empty chart that spans the run, with its events marked. */
Chart *timeline_add(GPtrArray *charts, const char *name, const char *title, const Record *record);
void timeline_add_watermarks(Chart *chart, const Record *record);
void timeline_set_y_axis(Chart *chart, const Measure *measure);
void timeline_add_line(Chart *chart, const char *label, unsigned colour, const Measure *measure, const Record *record);

void timeline_add_skews(GPtrArray *charts, const Record *record);
/* Only for a cluster with a few tiers. */
void timeline_add_tier_skews(GPtrArray *charts, const Record *record);
void timeline_add_missing(GPtrArray *charts, const Record *record);
void timeline_add_traffic(GPtrArray *charts, const Record *record);
/* Only if copying slowed a request. */
void timeline_add_slowdown(GPtrArray *charts, const Record *record);
/* A chart for each measure, with a line for each run. */
void timeline_add_comparison(GPtrArray *charts, const LabelledRun *runs, size_t count);
