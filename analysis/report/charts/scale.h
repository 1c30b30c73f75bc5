/* An axis's range, unit and tick spacing, chosen to suit a chart's data. */
#pragma once

#include "analysis/report/charts/chart.h"

/* `from`, `to` and `step` are in the unit shown, which is `size` bytes or seconds. On a log axis they are
 * its powers of ten. */
typedef struct {
    double size;
    const char *unit_name; /* NULL for plain numbers */
    double from, to, step;
    bool is_log;
    double least_at, zero_at; /* on a log axis: where the numbers start, and where 0 stands or NAN */
} AxisScale;

/* `axis` is one of the chart's three. */
AxisScale scale_of(const Chart *chart, const Axis *axis);
/* 0 at the axis's start, and 1 at its end. */
double scale_share(const AxisScale *scale, double value);
/* Where a value stands between `from` and `to`, and the value that stands there. */
double scale_position(const AxisScale *scale, double value);
double scale_value(const AxisScale *scale, double position);
/* The numbers of a log axis up to a value, as Captions at their positions. */
GArray *scale_log_ticks(Arena *arena, const AxisScale *scale, double numbers_to);

/* Whether numbers span two decades, with half of them in the lowest fifth of a linear axis. It skips any not finite. */
bool scale_suits_log(const double *numbers, size_t count);
/* Makes an axis of numbers logarithmic if its points suit that. It leaves one alone that has an end, or a part off its
 * scale. */
void scale_consider_log(Chart *chart, Axis *axis);
