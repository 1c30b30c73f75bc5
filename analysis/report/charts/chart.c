#include "analysis/report/charts/chart.h"

#include <math.h>

static void plot_free(void *item)
{
    Plot *plot = item;
    g_array_unref(plot->points);
    g_free(plot);
}

static GArray *caption_list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Caption));
}

static Axis axis_new(void)
{
    return (
        Axis){ .from = NAN, .to = NAN, .numbers_to = NAN, .ticks = caption_list_new(), .rules = caption_list_new() };
}

static void axis_clear(Axis *axis)
{
    g_array_unref(axis->ticks);
    g_array_unref(axis->rules);
}

static void chart_free(void *item)
{
    Chart *chart = item;
    axis_clear(&chart->x);
    axis_clear(&chart->y);
    axis_clear(&chart->heat);
    g_ptr_array_unref(chart->plots);
    g_array_unref(chart->notes);
    g_string_chunk_free(chart->texts);
    g_free(chart);
}

static const char *keep(Chart *chart, const char *text)
{
    return text ? g_string_chunk_insert(chart->texts, text) : NULL;
}

GPtrArray *chart_list_new(void)
{
    return g_ptr_array_new_with_free_func(chart_free);
}

Chart *chart_add(GPtrArray *charts, const char *name, const char *title)
{
    Chart *chart = g_new(Chart, 1);
    *chart = (Chart){ .x = axis_new(),
                      .y = axis_new(),
                      .heat = axis_new(),
                      .plots = g_ptr_array_new_with_free_func(plot_free),
                      .notes = caption_list_new(),
                      .texts = g_string_chunk_new(256) };
    chart->name = keep(chart, name);
    chart->title = keep(chart, title);
    g_ptr_array_add(charts, chart);
    return chart;
}

const char *chart_text(Chart *chart, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(chart, text);
}

void chart_set_axis(Chart *chart, Axis *axis, const char *label, Unit unit)
{
    axis->label = keep(chart, label);
    axis->unit = unit;
}

Plot *chart_add_plot(Chart *chart, const char *label, Style style, unsigned colour)
{
    Plot *plot = g_new(Plot, 1);
    *plot = (Plot){ keep(chart, label), style, colour, g_array_new(FALSE, FALSE, sizeof(Point)) };
    g_ptr_array_add(chart->plots, plot);
    return plot;
}

void plot_add(Plot *plot, Point point)
{
    g_array_append_val(plot->points, point);
}

static void add_caption(Chart *chart, GArray *list, double x, double y, const char *text)
{
    Caption caption = { x, y, keep(chart, text) };
    g_array_append_val(list, caption);
}

void chart_add_tick(Chart *chart, Axis *axis, double at, const char *text)
{
    add_caption(chart, axis->ticks, at, 0, text);
}

void chart_add_rule(Chart *chart, Axis *axis, double at, const char *text)
{
    add_caption(chart, axis->rules, at, 0, text);
}

void chart_add_note(Chart *chart, double x, double y, const char *text)
{
    add_caption(chart, chart->notes, x, y, text);
}
