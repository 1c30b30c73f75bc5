#include "analysis/report/charts/chart.h"

#include <math.h>

#include "sim/util/texts.h"

static Axis axis_new(Arena *arena)
{
    return (Axis){
        .from = NAN,
        .to = NAN,
        .numbers_to = NAN,
        .ticks = arena_array(arena, sizeof(Caption)),
        .rules = arena_array(arena, sizeof(Caption)),
    };
}

static void chart_free(void *chart)
{
    arena_free(((Chart *)chart)->arena);
}

GPtrArray *chart_list_new(void)
{
    return g_ptr_array_new_with_free_func(chart_free);
}

Chart *chart_add(GPtrArray *charts, const char *name, const char *title)
{
    Arena *arena = arena_new();
    Chart *chart = arena_alloc(arena, 1, sizeof *chart);
    *chart = (Chart){ .x = axis_new(arena),
                      .y = axis_new(arena),
                      .heat = axis_new(arena),
                      .plots = arena_list(arena),
                      .notes = arena_array(arena, sizeof(Caption)),
                      .arena = arena };
    chart->name = arena_text(chart->arena, name);
    chart->title = arena_text(chart->arena, title);
    g_ptr_array_add(charts, chart);
    return chart;
}

const char *chart_text(Chart *chart, const char *format, ...)
{
    g_autofree char *text = TEXT_OF_ARGUMENTS(format);
    return arena_text(chart->arena, text);
}

void chart_set_axis(Chart *chart, Axis *axis, const char *label, MetricUnit unit)
{
    axis->label = arena_text(chart->arena, label);
    axis->unit = unit;
}

Plot *chart_add_plot(Chart *chart, const char *label, Style style, unsigned colour)
{
    Plot *plot = arena_alloc(chart->arena, 1, sizeof *plot);
    *plot = (Plot){ arena_text(chart->arena, label), style, colour, arena_array(chart->arena, sizeof(Point)) };
    g_ptr_array_add(chart->plots, plot);
    return plot;
}

void plot_add(Plot *plot, Point point)
{
    g_array_append_val(plot->points, point);
}

void chart_add_tick(Chart *chart, Axis *axis, double at, const char *text)
{
    g_array_append_vals(axis->ticks, &(Caption){ at, 0, arena_text(chart->arena, text) }, 1);
}

void chart_add_rule(Chart *chart, Axis *axis, double at, const char *text)
{
    g_array_append_vals(axis->rules, &(Caption){ at, 0, arena_text(chart->arena, text) }, 1);
}

void chart_add_note(Chart *chart, double x, double y, const char *text)
{
    g_array_append_vals(chart->notes, &(Caption){ x, y, arena_text(chart->arena, text) }, 1);
}
