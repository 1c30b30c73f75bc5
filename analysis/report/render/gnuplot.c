#include "analysis/report/render/gnuplot.h"

#include <math.h>
#include <string.h>

#include "analysis/report/render/arrange.h"
#include "analysis/report/render/lettering.h"
#include "analysis/report/templates.h"
#include "analysis/report/text.h"
#include "sim/util/each.h"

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

/* How the legend shows each style. */
static const struct {
    const char *line, *point;
} swatches[] = {
    [STYLE_LINE] = { "linewidth 1.8", NULL },
    [STYLE_THIN_LINE] = { "linewidth 1.1", NULL },
    [STYLE_DASHED_LINE] = { "linewidth 1.8 dashtype (5, 3)", NULL },
    [STYLE_MARKED_LINE] = { "linewidth 1.8", "pointsize 0.7" },
    [STYLE_BAND] = { "linewidth 10", NULL },
    [STYLE_INTERVALS] = { NULL, "pointsize 0.8" },
    [STYLE_RINGS] = { NULL, "pointtype 6 pointsize 1.4 linewidth 1.5" },
    [STYLE_CROSSES] = { NULL, "pointtype 2 pointsize 1.3 linewidth 2" },
    [STYLE_BLOCKS] = { "linewidth 10", NULL },
    [STYLE_CELLS] = { NULL, NULL },
};

/* gnuplot's filled shapes, one for each colour. */
static const int markers[] = { 7, 5, 9, 13, 11, 15, 7, 7 };

static void print_axis(GString *script, const char *name, const AxisScale *scale, const GArray *ticks)
{
    g_string_append_printf(script, "set %srange [%.10g:%.10g]\nset %stics (", name, scale->from, scale->to, name);
    for (guint i = 0; i < ticks->len; i++)
        g_string_append_printf(script, "%s%.10g", i > 0 ? ", " : "", g_array_index(ticks, Caption, i).x);
    g_string_append(script, ")\n");
}

/* A white gap parts 0 from the numbers of a log axis, and cuts the lines that cross it. */
static void print_break(GString *script, const Layout *layout, const AxisScale *scale)
{
    if (!scale->is_log || isnan(scale->zero_at))
        return;
    double at = ((scale->zero_at + scale->least_at) / 2 - scale->from) / (scale->to - scale->from);
    if (scale == &layout->x)
        g_string_append_printf(script, "set arrow from graph %g, -0.01 to graph %g, 1", at, at);
    else
        g_string_append_printf(script, "set arrow from graph -0.01, %g to graph 1, %g", at, at);
    g_string_append_printf(script, " nohead front linewidth 6 linecolor rgb '#ffffff'\n");
}

static void print_rules(GString *script, const Layout *layout)
{
    EACH_ITEM (layout->chart->x.rules, const Caption, rule) {
        double share = scale_share(&layout->x, rule->x);
        g_string_append_printf(script, "set arrow from graph %g, 0 to graph %g, 1.01 arrowstyle 1\n", share, share);
    }
    EACH_ITEM (layout->chart->y.rules, const Caption, rule) {
        double share = scale_share(&layout->y, rule->x);
        g_string_append_printf(script, "set arrow from graph 0, %g to graph 1, %g arrowstyle 1\n", share, share);
    }
}

static void print_swatch(GString *script, const Layout *layout, const Swatch *swatch)
{
    Style style = swatch->plot->style;
    const char *colour = colours[swatch->plot->colour];
    double from = swatch->x / layout->width, to = (swatch->x + SWATCH_WIDTH) / layout->width;
    double y = 1 - swatch->y / layout->height;
    if (swatches[style].line)
        g_string_append_printf(script,
                               "set arrow from screen %g, %g to screen %g, %g nohead %s linecolor rgb '#%s%s'\n", from,
                               y, to, y, swatches[style].line, style == STYLE_BAND ? "cc" : "", colour);
    if (!swatches[style].point)
        return;
    g_string_append_printf(script, "set label '' at screen %g, %g point %s linecolor rgb '#%s'", (from + to) / 2, y,
                           swatches[style].point, colour);
    if (styles[style].has_own_marker)
        g_string_append_printf(script, " pointtype %d", markers[swatch->plot->colour]);
    g_string_append(script, "\n");
}

static void print_points(GString *script, const Layout *layout, const Plot *plot)
{
    const AxisScale *x = &layout->x, *y = &layout->y, *value = plot->style == STYLE_CELLS ? &layout->heat : y;
    EACH_ITEM (plot->points, const Point, point) {
        if (isfinite(point->y))
            g_string_append_printf(script, "%.7g %.7g %.7g %.7g %.7g", scale_position(x, point->x),
                                   scale_position(value, point->y), scale_position(y, point->low),
                                   scale_position(y, point->high), scale_position(x, point->x_end));
        g_string_append_printf(script, "\n");
    }
    g_string_append_printf(script, "e\n");
}

static void print_plots(GString *script, const Layout *layout)
{
    const GPtrArray *plots = layout->chart->plots;
    g_string_append_printf(script, "plot NaN"); /* so that a chart without data still has its axes */
    EACH_POINTER (plots, const Plot, plot) {
        if (!arrange_shows(plot))
            continue;
        g_string_append_printf(script, ", '-' using %s with %s", styles[plot->style].columns, styles[plot->style].with);
        if (styles[plot->style].has_own_marker)
            g_string_append_printf(script, " pointtype %d", markers[plot->colour]);
        if (plot->style != STYLE_CELLS)
            g_string_append_printf(script, " linecolor rgb '#%s'", colours[plot->colour]);
    }
    g_string_append_printf(script, "\n");
    EACH_POINTER (plots, const Plot, plot)
        if (arrange_shows(plot))
            print_points(script, layout, plot);
}

static void print_chart(GString *script, const Layout *layout)
{
    double width = layout->width, height = layout->height;
    g_string_append_printf(script, "set terminal svg size %g, %g font 'Helvetica,13' background '#ffffff'\n%s", width,
                           height, template_style_gp);
    g_string_append_printf(script, "set margins at screen %g, at screen %g, at screen %g, at screen %g\n",
                           layout->left / width, layout->right / width, 1 - layout->bottom / height,
                           1 - layout->top / height);
    print_axis(script, "x", &layout->x, layout->x_ticks);
    print_axis(script, "y", &layout->y, layout->y_ticks);
    if (layout->chart->heat.label) {
        print_axis(script, "cb", &layout->heat, layout->heat_ticks);
        g_string_append_printf(script,
                               "unset grid\nset palette maxcolors 64\n"
                               "set colorbox horizontal user origin screen %g, %g size screen %g, %g\n",
                               layout->left / width, 1 - (layout->colour_bar_top + COLOUR_BAR_HEIGHT) / height,
                               (layout->right - layout->left) / width, COLOUR_BAR_HEIGHT / height);
    }
    print_break(script, layout, &layout->x);
    print_break(script, layout, &layout->y);
    print_rules(script, layout);
    EACH_ITEM (layout->swatches, const Swatch, swatch)
        print_swatch(script, layout, swatch);
    print_plots(script, layout);
}

const char *gnuplot_script(Arena *arena, const GPtrArray *layouts)
{
    GString *script = arena_string(arena);
    EACH_POINTER (layouts, const Layout, layout)
        print_chart(script, layout);
    return script->str;
}

static void append_labels(GString *svg, const Layout *layout)
{
    static const char *const anchors[] = {
        [ANCHOR_START] = "",
        [ANCHOR_MIDDLE] = " text-anchor=\"middle\"",
        [ANCHOR_END] = " text-anchor=\"end\"",
    };
    static const char *const inks[] = {
        [INK_PLAIN] = "",
        [INK_TITLE] = " font-size=\"14\" font-weight=\"bold\"",
        [INK_QUIET] = " fill=\"#555\"",
        [INK_NOTE] = " stroke=\"#fff\" stroke-width=\"3\" stroke-linejoin=\"round\" paint-order=\"stroke\"",
        [INK_ON_DARK] = " fill=\"#fff\"",
    };
    g_string_append_printf(svg, "<g font-family=\"Helvetica, Arial, sans-serif\" font-size=\"%d\" fill=\"#222\">\n",
                           LETTER_SIZE);
    EACH_ITEM (layout->labels, const PlacedText, label) {
        g_string_append_printf(svg, "<text transform=\"translate(%.1f,%.1f)%s\" y=\"4\"%s%s>", label->x, label->y,
                               label->is_upright ? " rotate(270)" : "", anchors[label->anchor], inks[label->ink]);
        text_append_markup(svg, label->text);
        g_string_append(svg, "</text>\n");
    }
    g_string_append(svg, "</g>\n");
}

GPtrArray *gnuplot_svgs(const GPtrArray *layouts, const char *printed)
{
    /* A browser would show gnuplot's titles as tooltips, and its empty groups are much of a small chart. */
    g_autoptr(GRegex) needless = g_regex_new("<title>[^<]*</title>|<g fill=[^>]*>\n</g>\n", G_REGEX_RAW, 0, NULL);
    GPtrArray *svgs = g_ptr_array_new_with_free_func(g_free);
    EACH_POINTER (layouts, const Layout, layout) {
        const char *start = strstr(printed, "<svg");
        printed = start ? strstr(start, "</svg>") : NULL;
        if (!printed)
            break;
        g_autofree char *shapes = g_regex_replace_literal(needless, start, printed - start, 0, "", 0, NULL);
        GString *svg = g_string_new(shapes);
        append_labels(svg, layout);
        g_ptr_array_add(svgs, g_string_free(g_string_append(svg, "</svg>"), FALSE));
    }
    return svgs;
}
