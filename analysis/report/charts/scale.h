/* An axis's range, unit and tick spacing, chosen to suit a chart's data. */
#pragma once

#include "analysis/report/charts/chart.h"

/* `from`, `to` and `step` are in the unit shown, which is `size` bytes or seconds. */
typedef struct {
    double size;
    const char *unit_name; /* NULL for plain numbers */
    double from, to, step;
} AxisScale;

/* `axis` is one of the chart's three. */
AxisScale scale_of(const Chart *chart, const Axis *axis);
/* 0 at the axis's start, and 1 at its end. */
double scale_share(const AxisScale *scale, double value);
