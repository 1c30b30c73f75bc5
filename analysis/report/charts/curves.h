/* A study's figures drawn against one of its keys: what the charts of sweeps and plans share. Texts are the chart's. */
#pragma once

#include "analysis/report/charts/chart.h"
#include "analysis/studies/study.h"

/* Where a key's values lie along an axis. */
typedef struct {
    const StudyKey *key;
    bool by_rank; /* evenly spaced and named, rather than to scale */
} Ruler;

Ruler ruler_for(const StudyKey *key);
double ruler_position(Ruler ruler, size_t index);
void ruler_set_axis(Chart *chart, Axis *axis, Ruler ruler);

/* "moved_bytes" reads "Moved bytes". */
const char *curve_metric_name(Chart *chart, const StudyMetric *metric);
void curve_set_metric_axis(Chart *chart, Axis *axis, const StudyMetric *metric);
int curve_compare_x(const void *a, const void *b);
Point curve_point(double x, const Spread *spread, bool whole_range);
/* Points that differ only in the key `along` share a curve. */
size_t curve_of(const Study *study, const StudyPoint *point, size_t along);
/* The values of the other keys; NULL if there is only one. */
const char *curve_label(Chart *chart, const Study *study, const StudyPoint *point, size_t along);
void curve_add(Chart *chart, const Study *study, size_t metric, size_t along, unsigned curve, size_t curves);
const char *curve_seeds_text(Chart *chart, const Study *study);
