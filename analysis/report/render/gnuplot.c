#include "analysis/report/render/gnuplot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/charts/scale.h"
#include "analysis/report/templates.h"
#include "analysis/report/text.h"
#include "sim/util/each.h"

/* In pixels. gnuplot lays text out on a grid of columns and lines. */
enum { WIDTH = 720, PLOT_HEIGHT = 270, COLUMN = 7, LINE = 18, ROW = 16, TOP = 58, BOTTOM = 60, MARKER = 4 };
/* In columns. */
enum {
    TITLE_WIDTH = 86,
    AXIS_LABEL_WIDTH = 72,
    LEGEND_WIDTH = 64,
    TICK_WIDTH = 30,
    RULE_WIDTH = 40,
    JOINED_WIDTH = 24
};

/* Okabe and Ito's colours, without their pale yellow; then grey. */
static const char *const colours[] = { "0072b2", "d55e00", "009e73", "cc79a7", "e69f00", "56b4e9", "222222", "999999" };

/* The columns are those of Point. */
static const struct {
    const char *columns, *with;
    bool has_own_marker;
} styles[] = {
    [STYLE_LINE] = { "1:2", "lines linewidth 1.8", false },
    [STYLE_THIN_LINE] = { "1:2", "lines linewidth 1.1", false },
    [STYLE_DASHED_LINE] = { "1:2", "lines linewidth 1.8 dashtype (5, 3)", false },
    [STYLE_MARKED_LINE] = { "1:2", "linespoints linewidth 1.8 pointsize 0.7", true },
    [STYLE_BAND] = { "1:3:4", "filledcurves fillstyle transparent solid 0.2 noborder", false },
    [STYLE_INTERVALS] = { "1:2:3:4", "yerrorbars linewidth 1.4 pointsize 0.8", true },
    [STYLE_RINGS] = { "1:2", "points pointtype 6 pointsize 1.7 linewidth 1.5", false },
    [STYLE_CROSSES] = { "1:2", "points pointtype 2 pointsize 1.3 linewidth 2", false },
    [STYLE_BLOCKS] = { "1:3:1:5:3:4", "boxxyerror fillstyle solid 1 linewidth 0.6", false },
    [STYLE_CELLS] = { "1:3:1:5:3:4:2", "boxxyerror fillstyle solid 1 linewidth 0.6 linecolor palette", false },
};

/* gnuplot's filled shapes, one for each colour. */
static const int markers[] = { 7, 5, 9, 13, 11, 15, 7, 7 };

typedef struct {
    GnuplotScript *script;
    const Chart *chart;
    AxisScale x, y, heat;
    int left, right, plot_height;
} ChartDrawing;

#define PRINT(drawing, ...) g_string_append_printf((drawing)->script->text, __VA_ARGS__)

static int fitted_columns(const char *text, int most_columns)
{
    g_autofree char *fitted = text_fitted(text ? text : "", most_columns);
    return text_columns(fitted);
}

static int widest(const GArray *captions, int most_columns)
{
    int columns = 0;
    EACH_ITEM (captions, const Caption, caption) {
        int own = fitted_columns(caption->text, most_columns);
        columns = MAX(columns, own);
    }
    return columns;
}

/* Prints the stand-in: a bar, the label's number, and padding. */
static void print_label(const ChartDrawing *drawing, const char *text, int most_columns)
{
    GnuplotScript *script = drawing->script;
    char *label = text_fitted(text, most_columns);
    size_t end = script->text->len + strlen(" '") + (size_t)text_columns(label);
    PRINT(drawing, " '|%u", script->labels->len);
    while (script->text->len < end)
        PRINT(drawing, "x");
    PRINT(drawing, "'");
    g_ptr_array_add(script->labels, label);
}

static void print_axis(const ChartDrawing *drawing, const char *name, const Axis *axis, const AxisScale *scale,
                       int tick_width)
{
    PRINT(drawing, "set %srange [%.10g:%.10g]\nset %stics ", name, scale->from, scale->to, name);
    g_autoptr(Arena) scratch = arena_new();
    const GArray *ticks = scale->is_log ? scale_log_ticks(scratch, scale, axis->numbers_to) : axis->ticks;
    for (guint i = 0; i < ticks->len; i++) {
        const Caption *tick = &g_array_index(ticks, Caption, i);
        PRINT(drawing, i == 0 ? "(" : ",");
        print_label(drawing, tick->text, tick_width);
        PRINT(drawing, " %.10g", scale->is_log ? tick->x : tick->x / scale->size);
    }
    if (ticks->len > 0)
        PRINT(drawing, ")\n");
    else if (!isnan(axis->numbers_to))
        PRINT(drawing, "%.10g, %.10g, %.10g\n", floor(scale->from / scale->step) * scale->step, scale->step,
              axis->numbers_to / scale->size);
    else
        PRINT(drawing, "%.10g\n", scale->step);
    if (!axis->label)
        return;
    bool has_unit = scale->unit_name && axis->ticks->len == 0;
    const char *label = axis->label;
    if (has_unit || scale->is_log)
        label = arena_printf(scratch, "%s (%s%s%s)", label, has_unit ? scale->unit_name : "",
                             has_unit && scale->is_log ? ", " : "", scale->is_log ? "log scale" : "");
    PRINT(drawing, "set %slabel", name);
    print_label(drawing, label, axis == &drawing->chart->x ? AXIS_LABEL_WIDTH : (drawing->plot_height + TOP) / COLUMN);
    PRINT(drawing, "\n");
}

/* A white gap parts 0 from the numbers of a log axis, and cuts the lines that cross it. */
static void print_break(const ChartDrawing *drawing, const AxisScale *scale)
{
    if (!scale->is_log || isnan(scale->zero_at))
        return;
    double at = ((scale->zero_at + scale->least_at) / 2 - scale->from) / (scale->to - scale->from);
    if (scale == &drawing->x)
        PRINT(drawing, "set arrow from graph %g, -0.01 to graph %g, 1", at, at);
    else
        PRINT(drawing, "set arrow from graph -0.01, %g to graph 1, %g", at, at);
    PRINT(drawing, " nohead front linewidth 6 linecolor rgb '#ffffff'\n");
}

/* A label starts at its line, and is left out if the one before is in the way. */
static void print_upright_rules(const ChartDrawing *drawing)
{
    const GArray *rules = drawing->chart->x.rules;
    double taken = 0;
    for (guint i = 0; i < rules->len; i++) {
        const Caption *rule = &g_array_index(rules, Caption, i);
        double share = scale_share(&drawing->x, rule->x), span = drawing->right - drawing->left;
        PRINT(drawing, "set arrow from graph %g, 0 to graph %g, 1.01 arrowstyle 1\n", share, share);
        double at = drawing->left + share * span - COLUMN;
        if (!rule->text || at < taken)
            continue;
        double next = i + 1 < rules->len ? drawing->left + scale_share(&drawing->x, rule[1].x) * span : INFINITY;
        /* An event's kind comes before the colon, and is what stays when room is short. */
        int columns = fitted_columns(rule->text, WIDTH);
        bool fits = columns <= RULE_WIDTH && at + (columns + 1) * COLUMN <= next;
        g_autofree char *text = g_strndup(rule->text, fits ? strlen(rule->text) : strcspn(rule->text, ":"));
        int width = fitted_columns(text, RULE_WIDTH) * COLUMN;
        at = fmax(taken, fmin(at, WIDTH - width));
        taken = at + width;
        PRINT(drawing, "set label");
        print_label(drawing, text, RULE_WIDTH);
        PRINT(drawing, " at screen %g, graph 1 offset 0, 0.65 font ',12' textcolor rgb '#555555'\n", at / WIDTH);
    }
}

/* Labels stand in the right margin, pushed upwards where they would overlap. */
static void print_level_rules(const ChartDrawing *drawing)
{
    const GArray *rules = drawing->chart->y.rules;
    double lowest_free = 0;
    EACH_ITEM (rules, const Caption, rule) {
        double share = scale_share(&drawing->y, rule->x), at = fmax(share, lowest_free);
        lowest_free = at + 13.0 / drawing->plot_height;
        PRINT(drawing, "set arrow from graph 0, %g to graph 1, %g arrowstyle 1\nset label", share, share);
        print_label(drawing, rule->text ? rule->text : "", RULE_WIDTH);
        PRINT(drawing, " at graph 1, %g offset 0.7, 0 font ',12' textcolor rgb '#555555'\n", at);
    }
}

typedef struct {
    double left, right, middle;
} Room;

static bool claim(GArray *taken, Room room)
{
    EACH_ITEM (taken, const Room, other)
        if (room.left < other->right && other->left < room.right && fabs(room.middle - other->middle) < ROW)
            return false;
    g_array_append_val(taken, room);
    return true;
}

static bool is_on_dark_cell(const ChartDrawing *drawing, const Caption *note)
{
    const Plot *cells = drawing->chart->plots->pdata[0];
    for (guint i = 0; cells->style == STYLE_CELLS && i < cells->points->len; i++) {
        const Point *cell = &g_array_index(cells->points, Point, i);
        if (cell->x < note->x && note->x < cell->x_end && cell->low < note->y && note->y < cell->high)
            return scale_share(&drawing->heat, cell->y) > 0.6;
    }
    return false;
}

static bool coincide(const ChartDrawing *drawing, const Caption *one, const Caption *other)
{
    double x = scale_share(&drawing->x, one->x) - scale_share(&drawing->x, other->x);
    double y = scale_share(&drawing->y, one->y) - scale_share(&drawing->y, other->y);
    return hypot(x * (drawing->right - drawing->left), y * drawing->plot_height) < MARKER;
}

/* One text for the note at `first` and the later ones whose markers it hides, which are marked as `told`. */
static char *join_notes(const ChartDrawing *drawing, guint first, bool *told)
{
    const GArray *notes = drawing->chart->notes;
    const Caption *note = &g_array_index(notes, Caption, first);
    GString *text = g_string_new(note->text);
    unsigned more = 0;
    for (guint i = first + 1; i < notes->len; i++) {
        const Caption *other = &g_array_index(notes, Caption, i);
        if (told[i] || !coincide(drawing, note, other))
            continue;
        told[i] = true;
        if (g_str_equal(other->text, note->text))
            continue;
        if (more > 0 || text_columns(text->str) + text_columns(other->text) > JOINED_WIDTH)
            more++;
        else
            g_string_append_printf(text, "; %s", other->text);
    }
    if (more > 0)
        g_string_append_printf(text, " and %u more", more);
    return g_string_free(text, FALSE);
}

/* A note stands above its point, or else below; on a heat map, on its cell. Without room it is left out. */
static void print_notes(const ChartDrawing *drawing)
{
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(Room));
    g_autofree bool *told = g_new0(bool, drawing->chart->notes->len);
    for (guint i = 0; i < drawing->chart->notes->len; i++) {
        if (told[i])
            continue;
        const Caption *note = &g_array_index(drawing->chart->notes, Caption, i);
        g_autofree char *text = join_notes(drawing, i, told);
        double x = scale_share(&drawing->x, note->x), y = scale_share(&drawing->y, note->y);
        double width = fitted_columns(text, RULE_WIDTH) * COLUMN, at = x * (drawing->right - drawing->left);
        bool is_centred = drawing->chart->heat.label, runs_left = drawing->left + at + width + LINE > WIDTH;
        double left = at - (is_centred ? width / 2 : runs_left ? width : 0);
        double level = y * drawing->plot_height;
        bool is_above = claim(taken, (Room){ left, left + width, level });
        if (!is_above && (is_centred || level < ROW || !claim(taken, (Room){ left, left + width, level - 1.4 * LINE })))
            continue;
        PRINT(drawing, "set label");
        print_label(drawing, text, RULE_WIDTH);
        PRINT(drawing, " at graph %g, %g front font ',12' textcolor rgb '#%s' ", x, y,
              is_on_dark_cell(drawing, note) ? "ffffff" : "222222");
        if (is_centred)
            PRINT(drawing, "center\n");
        else
            PRINT(drawing, "%s, %g\n", runs_left ? "right offset -1" : "left offset 1", is_above ? 0.7 : -0.7);
    }
}

static bool is_drawn(const Plot *plot)
{
    EACH_ITEM (plot->points, const Point, point)
        if (isfinite(point->y))
            return true;
    return false;
}

static void print_points(const ChartDrawing *drawing, const Plot *plot)
{
    const AxisScale *x = &drawing->x, *y = &drawing->y, *value = plot->style == STYLE_CELLS ? &drawing->heat : y;
    EACH_ITEM (plot->points, const Point, point) {
        if (isfinite(point->y))
            PRINT(drawing, "%.7g %.7g %.7g %.7g %.7g", scale_position(x, point->x), scale_position(value, point->y),
                  scale_position(y, point->low), scale_position(y, point->high), scale_position(x, point->x_end));
        PRINT(drawing, "\n");
    }
    PRINT(drawing, "e\n");
}

static void print_plots(const ChartDrawing *drawing)
{
    const GPtrArray *plots = drawing->chart->plots;
    PRINT(drawing, "plot NaN notitle"); /* so that a chart without data still has its axes */
    EACH_POINTER (plots, const Plot, plot) {
        if (!is_drawn(plot))
            continue;
        PRINT(drawing, ", '-' using %s with %s", styles[plot->style].columns, styles[plot->style].with);
        if (styles[plot->style].has_own_marker)
            PRINT(drawing, " pointtype %d", markers[plot->colour]);
        if (plot->style != STYLE_CELLS)
            PRINT(drawing, " linecolor rgb '#%s'", colours[plot->colour]);
        PRINT(drawing, plot->label ? " title" : " notitle");
        if (plot->label)
            print_label(drawing, plot->label, LEGEND_WIDTH);
    }
    PRINT(drawing, "\n");
    EACH_POINTER (plots, const Plot, plot)
        if (is_drawn(plot))
            print_points(drawing, plot);
}

/* The legend goes below, and the image grows to hold it. */
static void print_frame(const ChartDrawing *drawing)
{
    int entries = 0, columns = 0;
    EACH_POINTER (drawing->chart->plots, const Plot, plot) {
        int own = is_drawn(plot) ? fitted_columns(plot->label, LEGEND_WIDTH) : 0;
        entries += own > 0;
        columns = MAX(columns, own);
    }
    int across = MAX((WIDTH - drawing->left) / ((columns + 8) * (COLUMN + 1)), 1);
    int rows = (entries + across - 1) / across, legend = rows * (LINE + 4);
    double height = TOP + drawing->plot_height + BOTTOM + legend;
    PRINT(drawing, "set terminal svg size %d, %g font 'Helvetica,13' noenhanced background '#ffffff'\n%s", WIDTH,
          height, template_style_gp);
    PRINT(drawing, "set margins at screen %g, at screen %g, at screen %g, at screen %g\n",
          (double)drawing->left / WIDTH, (double)drawing->right / WIDTH, (BOTTOM + legend) / height, 1 - TOP / height);
    PRINT(drawing, "set key at screen %g, %g left top vertical maxrows %d\nset label", (drawing->left - 8.0) / WIDTH,
          (legend + 4) / height, MAX(rows, 1));
    print_label(drawing, drawing->chart->title, TITLE_WIDTH);
    PRINT(drawing, " at screen 0.015, %g font 'Helvetica Bold,15'\n", 1 - LINE / height);
}

static void print_chart(GnuplotScript *script, const Chart *chart)
{
    ChartDrawing drawing = { script, chart, scale_of(chart, &chart->x), scale_of(chart, &chart->y),
                             .heat = scale_of(chart, &chart->heat) };
    int tick_columns = widest(chart->y.ticks, TICK_WIDTH), rule_columns = widest(chart->y.rules, RULE_WIDTH);
    drawing.left = MAX(tick_columns, chart->y.is_log ? 6 : 5) * (COLUMN + 1) + (chart->y.label ? 48 : 12);
    drawing.right = WIDTH - (chart->heat.label ? 120 : (rule_columns + 3) * COLUMN);
    drawing.plot_height = MAX(PLOT_HEIGHT, (int)chart->y.ticks->len * ROW);
    print_frame(&drawing);

    int tick_room = (drawing.right - drawing.left) / (int)MAX(chart->x.ticks->len, 1) / COLUMN;
    print_axis(&drawing, "x", &chart->x, &drawing.x, CLAMP(tick_room - 1, 4, TICK_WIDTH));
    print_axis(&drawing, "y", &chart->y, &drawing.y, TICK_WIDTH);
    if (chart->heat.label) {
        print_axis(&drawing, "cb", &chart->heat, &drawing.heat, TICK_WIDTH);
        PRINT(&drawing, "unset grid\nset palette maxcolors 64\nset cblabel offset 1, 0\n");
    }
    print_break(&drawing, &drawing.x);
    print_break(&drawing, &drawing.y);
    print_upright_rules(&drawing);
    print_level_rules(&drawing);
    print_notes(&drawing);
    print_plots(&drawing);
}

GnuplotScript *gnuplot_script_new(Arena *arena, const GPtrArray *charts)
{
    GnuplotScript *script = arena_alloc(arena, 1, sizeof *script);
    *script = (GnuplotScript){ arena_string(arena), arena_own(arena, g_ptr_array_new_with_free_func(g_free),
                                                              (GDestroyNotify)g_ptr_array_unref) };
    EACH_POINTER (charts, const Chart, chart)
        print_chart(script, chart);
    return script;
}

static gboolean restore_label(const GMatchInfo *match, GString *svg, void *labels)
{
    g_autofree char *number = g_match_info_fetch(match, 1);
    size_t index = number && *number ? strtoul(number, NULL, 10) : SIZE_MAX;
    if (index < ((GPtrArray *)labels)->len)
        text_append_markup(svg, ((GPtrArray *)labels)->pdata[index]);
    return FALSE;
}

GPtrArray *gnuplot_script_svgs(const GnuplotScript *script, const char *printed)
{
    /* gnuplot's own titles go too, as a browser would show them as tooltips. */
    g_autoptr(GRegex) stand_in = g_regex_new("\\|(\\d+)x*|<title>[^<]*</title>", G_REGEX_RAW, 0, NULL);
    GPtrArray *svgs = g_ptr_array_new_with_free_func(g_free);
    for (const char *start = NULL; (start = strstr(printed, "<svg")) && (printed = strstr(start, "</svg>"));) {
        g_autofree char *svg = g_strndup(start, (size_t)(printed - start) + strlen("</svg>"));
        g_ptr_array_add(svgs, g_regex_replace_eval(stand_in, svg, -1, 0, 0, restore_label, script->labels, NULL));
    }
    return svgs;
}
