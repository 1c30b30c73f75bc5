#include "analysis/report/charts/scale.h"

#include <math.h>

#include "sim/util/each.h"

enum { MOST_TICKS = 8 };
#define PADDING 0.04

/* The last row of a unit whose `least` the data reach is used. */
static const struct {
    MetricUnit unit;
    const char *name;
    double size, least;
} shown_units[] = {
    { UNIT_SECONDS, "seconds", 1, 0 },
    { UNIT_SECONDS, "minutes", 60, 300 },
    { UNIT_SECONDS, "hours", 3600, 3 * 3600 },
    { UNIT_SECONDS, "days", 86400, 4 * 86400 },
    { UNIT_BYTES, "bytes", 1, 0 },
    { UNIT_BYTES, "KiB", KIB, 2 * KIB },
    { UNIT_BYTES, "MiB", MIB, 2 * MIB },
    { UNIT_BYTES, "GiB", GIB, 2 * GIB },
    { UNIT_BYTES, "TiB", TIB, 2 * TIB },
    { UNIT_BYTES, "PiB", 1024 * TIB, 2048 * TIB },
    { UNIT_RATE, "bytes/s", 1, 0 },
    { UNIT_RATE, "KiB/s", KIB, 2 * KIB },
    { UNIT_RATE, "MiB/s", MIB, 2 * MIB },
    { UNIT_RATE, "GiB/s", GIB, 2 * GIB },
    { UNIT_SHARE, "%", 0.01, 0 },
};

typedef struct {
    double least, most;
    bool has_fractions;
} DataExtent;

static void include(DataExtent *extent, double value)
{
    if (isfinite(value))
        *extent = (DataExtent){ fmin(extent->least, value), fmax(extent->most, value),
                                extent->has_fractions || value != round(value) };
}

static void include_plot(DataExtent *extent, const Chart *chart, const Axis *axis, const Plot *plot)
{
    bool is_block = plot->style == STYLE_BLOCKS || plot->style == STYLE_CELLS;
    bool is_span = is_block || plot->style == STYLE_BAND || plot->style == STYLE_INTERVALS;
    EACH_ITEM (plot->points, const Point, point) {
        if (axis == &chart->x) {
            include(extent, point->x);
            include(extent, is_block ? point->x_end : NAN);
        } else if (axis == &chart->y) {
            include(extent, is_span ? point->low : point->y);
            include(extent, is_span ? point->high : NAN);
        } else if (plot->style == STYLE_CELLS) {
            include(extent, point->y);
        }
    }
}

static DataExtent extent_of(const Chart *chart, const Axis *axis)
{
    DataExtent extent = { NAN, NAN, false };
    EACH_POINTER (chart->plots, const Plot, plot)
        include_plot(&extent, chart, axis, plot);
    EACH_ITEM (axis->rules, const Caption, caption)
        include(&extent, caption->x);
    include(&extent, axis->from);
    include(&extent, axis->to);
    return isnan(extent.least) ? (DataExtent){ 0 } : extent;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    double lead = least / power;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

AxisScale scale_of(const Chart *chart, const Axis *axis)
{
    DataExtent extent = extent_of(chart, axis);
    AxisScale scale = { .size = 1 };
    for (size_t i = 0; i < G_N_ELEMENTS(shown_units); i++)
        if (shown_units[i].unit == axis->unit && fabs(extent.most) >= shown_units[i].least)
            scale = (AxisScale){ .size = shown_units[i].size, .unit_name = shown_units[i].name };

    scale.from = extent.least / scale.size;
    scale.to = extent.most / scale.size;
    /* Differences in the last digits must not fill the chart. */
    if (scale.to - scale.from <= fabs(scale.to) * 0.01)
        scale.to += axis->unit == UNIT_COUNT || scale.to == 0 ? 1 : fabs(scale.to) * 0.05;
    double padding = axis == &chart->heat ? 0 : (scale.to - scale.from) * PADDING;
    scale.from -= isnan(axis->from) ? padding : 0;
    scale.to += isnan(axis->to) ? padding : 0;
    scale.step = round_step((scale.to - scale.from) / MOST_TICKS);
    /* A mean of counts may stay below 1, and would leave the axis with one tick. */
    if (axis->unit == UNIT_COUNT && (!extent.has_fractions || scale.to - scale.from > 3))
        scale.step = fmax(scale.step, 1);
    return scale;
}

double scale_share(const AxisScale *scale, double value)
{
    return (value / scale->size - scale->from) / (scale->to - scale->from);
}
