#include "analysis/report/charts/scale.h"

#include <math.h>

#include "sim/util/each.h"

enum { MOST_TICKS = 8 };
#define PADDING 0.04
#define LEAST_LOG_RATIO 100
/* Of the span of the numbers on a log axis. */
#define ROOM_FOR_ZERO 0.15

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
    double least_positive;
} DataExtent;

static void include(DataExtent *extent, double value)
{
    if (isfinite(value))
        *extent = (DataExtent){ fmin(extent->least, value), fmax(extent->most, value),
                                extent->has_fractions || value != round(value),
                                fmin(extent->least_positive, value > 0 ? value : NAN) };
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
    DataExtent extent = { NAN, NAN, false, NAN };
    EACH_POINTER (chart->plots, const Plot, plot)
        include_plot(&extent, chart, axis, plot);
    EACH_ITEM (axis->rules, const Caption, caption)
        include(&extent, caption->x);
    include(&extent, axis->is_log ? NAN : axis->from);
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

static AxisScale log_scale(AxisScale scale, DataExtent extent)
{
    double least = log10(extent.least_positive / scale.size), most = log10(extent.most / scale.size),
           span = most - least;
    scale.is_log = true;
    scale.least_at = least - span * PADDING;
    scale.zero_at = extent.least > 0 ? NAN : least - span * ROOM_FOR_ZERO;
    scale.from = fmin(least, scale.zero_at) - span * PADDING;
    scale.to = most + span * PADDING;
    scale.step = ceil(span / MOST_TICKS);
    return scale;
}

AxisScale scale_of(const Chart *chart, const Axis *axis)
{
    DataExtent extent = extent_of(chart, axis);
    AxisScale scale = { .size = 1 };
    double reach = axis->is_log ? sqrt(extent.least_positive * extent.most) : fabs(extent.most);
    for (size_t i = 0; i < G_N_ELEMENTS(shown_units); i++)
        if (shown_units[i].unit == axis->unit && reach >= shown_units[i].least)
            scale = (AxisScale){ .size = shown_units[i].size, .unit_name = shown_units[i].name };
    if (axis->is_log)
        return log_scale(scale, extent);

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
    return (scale_position(scale, value) - scale->from) / (scale->to - scale->from);
}

double scale_position(const AxisScale *scale, double value)
{
    if (!scale->is_log)
        return value / scale->size;
    return value <= 0 ? fmax(scale->zero_at, scale->from) : log10(value / scale->size);
}

double scale_value(const AxisScale *scale, double position)
{
    return (scale->is_log ? pow(10, position) : position) * scale->size;
}

GArray *scale_log_ticks(Arena *arena, const AxisScale *scale, double numbers_to)
{
    GArray *ticks = arena_array(arena, sizeof(Caption));
    if (!isnan(scale->zero_at))
        g_array_append_vals(ticks, &(Caption){ scale->zero_at, 0, "0" }, 1);
    double last = fmin(scale->to, scale_position(scale, numbers_to));
    int leads = last - scale->least_at < 3.5 ? 3 : 1;
    for (int power = (int)floor(scale->least_at); power <= last; power += (int)scale->step) {
        for (int lead = 1; lead <= leads; lead += 2) {
            double at = power + log10(lead);
            if (at >= scale->least_at && at <= last)
                g_array_append_vals(ticks, &(Caption){ at, 0, arena_printf(arena, "%g", lead * pow(10, power)) }, 1);
        }
    }
    return ticks;
}

bool scale_suits_log(const double *numbers, size_t count)
{
    DataExtent extent = { NAN, NAN, false, NAN };
    for (size_t i = 0; i < count; i++)
        include(&extent, numbers[i]);
    size_t finite = 0, low = 0;
    for (size_t i = 0; i < count; i++) {
        finite += isfinite(numbers[i]) != 0;
        low += numbers[i] < extent.most / 5;
    }
    return extent.least >= 0 && extent.most >= extent.least_positive * LEAST_LOG_RATIO * (1 - 1e-9) &&
           2 * low >= finite;
}

void scale_consider_log(Chart *chart, Axis *axis)
{
    if (axis->is_log || axis->ticks->len > 0 || !isnan(axis->to) || !isnan(axis->numbers_to))
        return;
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    EACH_POINTER (chart->plots, const Plot, plot) {
        EACH_ITEM (plot->points, const Point, point) {
            g_array_append_vals(numbers, axis == &chart->x ? &point->x : &point->y, 1);
        }
    }
    axis->is_log = scale_suits_log((const double *)numbers->data, numbers->len);
}
