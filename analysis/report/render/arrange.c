#include "analysis/report/render/arrange.h"

#include <math.h>

#include "analysis/report/render/captions.h"
#include "analysis/report/render/lettering.h"
#include "sim/util/each.h"

/* In pixels. */
enum { WIDE_PLOT_HEIGHT = 260, NARROW_PLOT_HEIGHT = 220, TITLE_LINE = 19, TICK_GAP = 8, MOST_UPRIGHT_TICK = 130 };
enum { MOST_LINES = 3, MOST_NUMBERS = 20 };
/* How much wider the title's larger, bold letters are. */
#define TITLE_STRETCH 1.36

static void put(Layout *layout, PlacedText label)
{
    g_array_append_val(layout->labels, label);
}

bool arrange_shows(const Plot *plot)
{
    EACH_ITEM (plot->points, const Point, point)
        if (isfinite(point->y))
            return true;
    return false;
}

static GArray *ticks_of(Arena *arena, const Axis *axis, const AxisScale *scale, double room)
{
    if (scale->is_log)
        return scale_log_ticks(arena, scale, axis->numbers_to);
    GArray *ticks = arena_array(arena, sizeof(Caption));
    EACH_ITEM (axis->ticks, const Caption, tick)
        g_array_append_vals(ticks, &(Caption){ tick->x / scale->size, 0, lettering_fitted(arena, tick->text, room) },
                            1);
    double first = ceil(scale->from / scale->step - 1e-9), last = fmin(scale->to, axis->numbers_to / scale->size);
    for (int i = 0; axis->ticks->len == 0 && i < MOST_NUMBERS && first + i <= last / scale->step + 1e-9; i++) {
        double at = (first + i) * scale->step;
        g_array_append_vals(ticks, &(Caption){ at, 0, arena_printf(arena, "%.10g", at) }, 1);
    }
    return ticks;
}

static double widest(const GArray *ticks)
{
    double width = 0;
    EACH_ITEM (ticks, const Caption, tick)
        width = fmax(width, lettering_width(tick->text));
    return width;
}

static double tick_share(const AxisScale *scale, const Caption *tick)
{
    return (tick->x - scale->from) / (scale->to - scale->from);
}

/* The least distance between two ticks, as a share of the axis. */
static double closest(const GArray *ticks, const AxisScale *scale)
{
    double least = 1;
    EACH_ITEM (ticks, const Caption, one)
        for (const Caption *other = (const Caption *)ticks->data; other < one; other++)
            least = fmin(least, fabs(tick_share(scale, one) - tick_share(scale, other)));
    return least;
}

static const char *axis_title(Arena *arena, const Axis *axis, const AxisScale *scale)
{
    bool has_unit = scale->unit_name && axis->ticks->len == 0;
    if (!axis->label || !(has_unit || scale->is_log))
        return axis->label;
    return arena_printf(arena, "%s (%s%s%s)", axis->label, has_unit ? scale->unit_name : "",
                        has_unit && scale->is_log ? ", " : "", scale->is_log ? "log scale" : "");
}

static void place_title(Layout *layout)
{
    double room = (layout->width - 2 * LAYOUT_EDGE) / TITLE_STRETCH;
    const GPtrArray *lines = lettering_wrapped(layout->arena, layout->chart->title, room, MOST_LINES);
    for (guint i = 0; i < lines->len; i++)
        put(layout,
            (PlacedText){ .text = lines->pdata[i], .x = LAYOUT_EDGE, .y = 14 + i * TITLE_LINE, .ink = INK_TITLE });
    layout->top = 18 + lines->len * TITLE_LINE + (layout->chart->x.rules->len > 0 ? LINE_HEIGHT : 0);
}

static void place_y_axis(Layout *layout)
{
    double height = layout->bottom - layout->top, middle = layout->top + height / 2;
    const char *title = axis_title(layout->arena, &layout->chart->y, &layout->y);
    const GPtrArray *lines = lettering_wrapped(layout->arena, title, height, MOST_LINES);
    for (guint i = 0; i < lines->len; i++)
        put(layout, (PlacedText){ lines->pdata[i], 10 + i * LINE_HEIGHT, middle, ANCHOR_MIDDLE, INK_PLAIN, true });
    layout->left = 2 * LAYOUT_EDGE + lines->len * LINE_HEIGHT + widest(layout->y_ticks) + TICK_GAP;
    double previous = INFINITY;
    EACH_ITEM (layout->y_ticks, const Caption, tick) {
        double y = layout->bottom - tick_share(&layout->y, tick) * height;
        if (fabs(y - previous) < LINE_HEIGHT - 1)
            continue;
        put(layout, (PlacedText){ .text = tick->text, .x = layout->left - TICK_GAP, .y = y, .anchor = ANCHOR_END });
        previous = y;
    }
}

/* Adds a level axis below all that is there. Where ticks crowd, names stand upright, and only every nth number shows.
 */
static void place_level_axis(Layout *layout, const Axis *axis, const AxisScale *scale, const GArray *ticks)
{
    double span = layout->right - layout->left, pitch = fmax(closest(ticks, scale) * span, 1);
    bool is_upright = axis->ticks->len > 1 && widest(ticks) + TICK_GAP > pitch;
    guint stride = (guint)ceil((is_upright ? LINE_HEIGHT - 1 : widest(ticks) + TICK_GAP) / pitch);
    for (guint i = 0; i < ticks->len; i += stride) {
        const Caption *tick = &g_array_index(ticks, Caption, i);
        double x = layout->left + tick_share(scale, tick) * span, half = lettering_width(tick->text) / 2;
        const char *text = is_upright ? lettering_fitted(layout->arena, tick->text, MOST_UPRIGHT_TICK) : tick->text;
        if (is_upright)
            put(layout, (PlacedText){ text, x, layout->height + TICK_GAP, ANCHOR_END, INK_PLAIN, true });
        else if (x + half <= layout->width)
            put(layout, (PlacedText){ text, x, layout->height + LINE_HEIGHT, ANCHOR_MIDDLE, INK_PLAIN, false });
    }
    layout->height += TICK_GAP + 2 + (is_upright ? fmin(widest(ticks), MOST_UPRIGHT_TICK) : LINE_HEIGHT);
    double room = layout->width - 2 * LAYOUT_EDGE;
    const GPtrArray *lines = lettering_wrapped(layout->arena, axis_title(layout->arena, axis, scale), room, MOST_LINES);
    EACH_POINTER (lines, const char, line) {
        double half = lettering_width(line) / 2, x = fmin(layout->left + span / 2, LAYOUT_EDGE + room - half);
        put(layout, (PlacedText){ line, fmax(x, LAYOUT_EDGE + half), layout->height + LINE_HEIGHT / 2.0, ANCHOR_MIDDLE,
                                  INK_PLAIN, false });
        layout->height += LINE_HEIGHT;
    }
    layout->height += TICK_GAP;
}

/* Entries follow one another like words. `x` is where the last row has room, or INFINITY. A footnote has no plot. */
static void place_entry(Layout *layout, double *x, const Plot *plot, const char *text)
{
    double indent = plot ? SWATCH_WIDTH + 6 : 0, end = layout->width - LAYOUT_EDGE;
    const GPtrArray *lines = lettering_wrapped(layout->arena, text, end - LAYOUT_EDGE - indent, MOST_LINES);
    for (guint i = 0; i < lines->len; i++) {
        double width = indent + lettering_width(lines->pdata[i]);
        if (lines->len > 1 || *x + width > end) {
            *x = LAYOUT_EDGE;
            layout->height += LINE_HEIGHT + 2;
        }
        double y = layout->height - LINE_HEIGHT / 2.0;
        if (plot && i == 0)
            g_array_append_vals(layout->swatches, &(Swatch){ plot, *x, y }, 1);
        put(layout,
            (PlacedText){ .text = lines->pdata[i], .x = *x + indent, .y = y, .ink = plot ? INK_PLAIN : INK_QUIET });
        *x += width + LINE_HEIGHT;
    }
}

static void place_legend(Layout *layout)
{
    double x = INFINITY;
    EACH_POINTER (layout->chart->plots, const Plot, plot)
        if (arrange_shows(plot))
            place_entry(layout, &x, plot, plot->label);
    x = INFINITY;
    EACH_POINTER (layout->footnotes, const char, footnote)
        place_entry(layout, &x, NULL, footnote);
    layout->height = ceil(layout->height + LAYOUT_EDGE);
}

const Layout *arrange_chart(Arena *arena, const Chart *chart, int width)
{
    Layout *layout = arena_alloc(arena, 1, sizeof *layout);
    *layout = (Layout){ .arena = arena,
                        .chart = chart,
                        .x = scale_of(chart, &chart->x),
                        .y = scale_of(chart, &chart->y),
                        .heat = scale_of(chart, &chart->heat),
                        .width = width,
                        .labels = arena_array(arena, sizeof(PlacedText)),
                        .swatches = arena_array(arena, sizeof(Swatch)),
                        .footnotes = arena_list(arena) };
    place_title(layout);
    double least_height = width == LAYOUT_WIDE ? WIDE_PLOT_HEIGHT : NARROW_PLOT_HEIGHT;
    layout->bottom = layout->height = layout->top + fmax(least_height, chart->y.ticks->len * LINE_HEIGHT);
    layout->y_ticks = ticks_of(arena, &chart->y, &layout->y, 0.38 * width);
    place_y_axis(layout);
    layout->right = width - fmax(captions_margin(layout), LINE_HEIGHT);
    layout->x_ticks = ticks_of(arena, &chart->x, &layout->x, layout->right - layout->left - TICK_GAP);
    place_level_axis(layout, &chart->x, &layout->x, layout->x_ticks);
    if (chart->heat.label) {
        layout->colour_bar_top = layout->height;
        layout->height += COLOUR_BAR_HEIGHT;
        layout->heat_ticks = ticks_of(arena, &chart->heat, &layout->heat, width);
        place_level_axis(layout, &chart->heat, &layout->heat, layout->heat_ticks);
    }
    captions_place(layout);
    place_legend(layout);
    return layout;
}
