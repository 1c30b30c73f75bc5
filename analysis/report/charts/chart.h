/* What a chart shows, in bytes and seconds, with no word of how it is drawn. A chart owns all that it points to. */
#pragma once

#include "analysis/metrics/metric_value.h"
#include "sim/util/arena.h"

/* Series take colours from 0 up; there are COLOUR_COUNT that colour-blind readers can tell apart. */
enum { COLOUR_BLUE, COLOUR_RED, COLOUR_GREEN, COLOUR_BLACK = 6, COLOUR_COUNT, COLOUR_GREY = COLOUR_COUNT };

/* A NAN in `y` leaves a gap. Bands and intervals span `low` to `high`. A block spans `x` to `x_end` as well, and `y`
 * is then the value that colours a cell. */
typedef struct {
    double x, y, low, high, x_end;
} Point;

typedef enum {
    STYLE_LINE,
    STYLE_THIN_LINE,
    STYLE_DASHED_LINE,
    STYLE_MARKED_LINE,
    STYLE_BAND,
    STYLE_INTERVALS,
    STYLE_RINGS,
    STYLE_CROSSES,
    STYLE_BLOCKS,
    STYLE_CELLS,
} Style;

typedef struct {
    const char *label; /* NULL keeps it out of the legend */
    Style style;
    unsigned colour;
    GArray *points;
} Plot;

/* A tick, a line across the chart, or a note beside a point. */
typedef struct {
    double x, y;
    const char *text;
} Caption;

typedef struct {
    const char *label;
    MetricUnit unit;
    double from, to;   /* NAN: to suit the data */
    double numbers_to; /* past this the axis has no numbers, as what is drawn there is off the scale; or NAN */
    bool is_log;       /* 0 then has a place of its own, below the rest */
    GArray *ticks;     /* Caption, at `x`; if there are any they replace the numbers */
    GArray *rules;     /* Caption, at `x`, in rising order */
} Axis;

typedef struct {
    const char *name; /* of its file: the program's own text */
    const char *title;
    const char *remark; /* for the page; may be NULL */
    Axis x, y, heat;    /* `heat` has a label only if there are cells */
    GPtrArray *plots;
    GArray *notes; /* Caption */
    Arena *arena;
} Chart;

/* The list frees its charts. */
GPtrArray *chart_list_new(void);
Chart *chart_add(GPtrArray *charts, const char *name, const char *title);
const char *chart_text(Chart *chart, const char *format, ...) G_GNUC_PRINTF(2, 3);
void chart_set_axis(Chart *chart, Axis *axis, const char *label, MetricUnit unit);

Plot *chart_add_plot(Chart *chart, const char *label, Style style, unsigned colour);
void plot_add(Plot *plot, Point point);
void chart_add_tick(Chart *chart, Axis *axis, double at, const char *text);
void chart_add_rule(Chart *chart, Axis *axis, double at, const char *text);
void chart_add_note(Chart *chart, double x, double y, const char *text);
