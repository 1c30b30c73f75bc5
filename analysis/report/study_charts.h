/* The charts of a sweep or a plan. */
#pragma once

#include "analysis/report/chart.h"
#include "analysis/studies/study.h"

void sweep_charts_add(GPtrArray *charts, const Study *study);
void plan_charts_add(GPtrArray *charts, const Study *study);

/* Whether any two runs differ in it. */
bool study_metric_varies(const Study *study, size_t metric);
