/* The charts of a study. */
#pragma once

#include "analysis/report/charts/chart.h"
#include "analysis/studies/study.h"

void sweep_charts_add(GPtrArray *charts, const Study *study);
void plan_charts_add(GPtrArray *charts, const Study *study);
void tune_charts_add(GPtrArray *charts, const Study *study);
/* `along` is the key for the x axis, if there is any. */
void rare_charts_add(GPtrArray *charts, const Study *study, size_t along);

/* Whether any two runs differ in it. */
bool study_metric_varies(const Study *study, size_t metric);

/* Of a chart's file. The caller frees it. */
char *study_chart_name(const Study *study, const char *prefix, size_t metric);

/* A null mean is drawn on a line of its own, above all figures. Until study_chart_place_nulls, which comes last, it
 * stands at INFINITY. */
double study_chart_level(const StudyPoint *point, size_t metric);
void study_chart_add_curve(Chart *chart, const Study *study, size_t metric, size_t along, unsigned curve,
                           size_t curves);
void study_chart_place_nulls(Chart *chart, const StudyMetric *metric);
