/* Where the parts of a chart stand in a drawing of a given width, so that no two texts meet. Places are in pixels from
 * the top left corner. */
#pragma once

#include "analysis/report/charts/scale.h"

/* A page shows the narrow drawing on a small screen. */
enum { LAYOUT_WIDE = 640, LAYOUT_NARROW = 360 };
enum { LAYOUT_EDGE = 4, SWATCH_WIDTH = 24, COLOUR_BAR_HEIGHT = 12 };

typedef enum { INK_PLAIN, INK_TITLE, INK_QUIET, INK_NOTE, INK_ON_DARK } Ink;
typedef enum { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END } Anchor;

typedef struct {
    const char *text;
    double x, y; /* of its anchor, at half its height */
    Anchor anchor;
    Ink ink;
    bool is_upright; /* it reads upwards */
} PlacedText;

/* A sample of a plot in the legend, which starts at `x`. */
typedef struct {
    const Plot *plot;
    double x, y;
} Swatch;

typedef struct {
    Arena *arena;
    const Chart *chart;
    AxisScale x, y, heat;
    GArray *x_ticks, *y_ticks, *heat_ticks; /* Caption, at positions of the scale */
    double width, height;
    double left, right, top, bottom; /* of the plot */
    double colour_bar_top;
    GArray *labels, *swatches;
    GPtrArray *footnotes; /* what the numbers and letters stand for that replace labels without room */
} Layout;
