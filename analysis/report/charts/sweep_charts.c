#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "analysis/report/charts/curves.h"
#include "analysis/report/charts/study_charts.h"
#include "analysis/studies/present/cells.h"
#include "analysis/studies/statistics/points.h"
#include "analysis/studies/statistics/standing.h"
#include "analysis/studies/statistics/trade_off.h"

enum { MOST_CELL_NOTES = 64, MOST_LABELLED_POINTS = 6, MOST_TRADE_OFF_NOTES = 24, MOST_DOTS = 400, MOST_TIERS = 8 };
#define TROUBLED "a run lost data or did not finish"

static Chart *add_metric_chart(GPtrArray *charts, const Study *study, const char *prefix, size_t metric)
{
    g_autofree char *name = study_chart_name(study, prefix, metric);
    return chart_add(charts, name, NULL);
}

/* The first of the keys with most values, and one of numbers if there is any. */
static size_t choose_x_key(const Study *study)
{
    size_t best = 0;
    for (size_t i = 1; i < study->key_count; i++) {
        bool is_word = study->keys[i].unit == UNIT_WORD, best_is_word = study->keys[best].unit == UNIT_WORD;
        if (is_word == best_is_word ? study->keys[i].value_count > study->keys[best].value_count : best_is_word)
            best = i;
    }
    return best;
}

static void add_sweep_curves(GPtrArray *charts, const Study *study, size_t metric)
{
    const StudyMetric *about = &study->metrics[metric];
    size_t along = choose_x_key(study), all = study->point_count / study->keys[along].value_count;
    size_t curves = MIN(all, COLOUR_COUNT);
    Ruler ruler = ruler_for(&study->keys[along]);
    Chart *chart = add_metric_chart(charts, study, "", metric);
    chart->title = chart_text(chart, "%s: %s", curve_metric_name(chart, about), curve_seeds_text(chart, study));
    if (all > curves)
        chart->title = chart_text(chart, "%s (%zu of %zu curves)", chart->title, curves, all);
    ruler_set_axis(chart, &chart->x, ruler);
    curve_set_metric_axis(chart, &chart->y, about);
    for (unsigned curve = 0; curve < curves; curve++)
        study_chart_add_curve(chart, study, metric, along, curve, curves);
    Plot *troubled = chart_add_plot(chart, TROUBLED, STYLE_CROSSES, COLOUR_BLACK);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++)
        if (point_is_troubled(point) && curve_of(study, point, along) < curves)
            plot_add(troubled, (Point){ .x = ruler_position(ruler, point->value_indices[along]),
                                        .y = study_chart_level(point, metric) });
    study_chart_place_nulls(chart, about);
}

static void add_heat_map(GPtrArray *charts, const Study *study, size_t metric)
{
    const StudyMetric *about = &study->metrics[metric];
    Chart *chart = add_metric_chart(charts, study, "map_", metric);
    chart->title = chart_text(chart, "%s: %s", curve_metric_name(chart, about),
                              study->seed_count > 1 ? "mean over seeds" : "one seed");
    Ruler across = { &study->keys[0], true }, up = { &study->keys[1], true };
    ruler_set_axis(chart, &chart->x, across);
    ruler_set_axis(chart, &chart->y, up);
    chart_set_axis(chart, &chart->heat, curve_metric_name(chart, about), about->unit);
    Plot *cells = chart_add_plot(chart, NULL, STYLE_CELLS, 0);
    Plot *troubled = chart_add_plot(chart, TROUBLED, STYLE_CROSSES, COLOUR_RED);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        double x = ruler_position(across, point->value_indices[0]), y = ruler_position(up, point->value_indices[1]);
        double mean = point->spreads[metric].mean;
        plot_add(cells, (Point){ x - 0.5, mean, y - 0.5, y + 0.5, x + 0.5 });
        if (point_is_troubled(point))
            plot_add(troubled, (Point){ .x = x + 0.38, .y = y + 0.28 });
        g_autoptr(GString) text = g_string_new(NULL);
        cell_append_mean(text, study, point, metric);
        if (study->point_count <= MOST_CELL_NOTES && across.key->value_count <= 8)
            chart_add_note(chart, x, y, text->str);
    }
}

static void add_front(GPtrArray *charts, const Study *study)
{
    Chart *chart = chart_add(charts, "front", "Skew against cost: lower left is better");
    const StudyMetric *cost = &study->metrics[study->cost_metric], *skew = &study->metrics[study->skew_metric];
    chart_set_axis(chart, &chart->x, curve_metric_name(chart, cost), cost->unit);
    chart_set_axis(chart, &chart->y, curve_metric_name(chart, skew), skew->unit);
    Plot *beaten = chart_add_plot(chart, "off the front", STYLE_INTERVALS, COLOUR_GREY);
    Plot *intervals = chart_add_plot(chart, NULL, STYLE_INTERVALS, COLOUR_BLUE);
    Plot *front = chart_add_plot(chart, "Pareto front", STYLE_MARKED_LINE, COLOUR_BLUE);
    Plot *troubled = chart_add_plot(chart, TROUBLED, STYLE_CROSSES, COLOUR_RED);
    size_t unplaced = 0;
    /* The front's points come first, and so get the room for their notes. */
    for (int on_front = 1; on_front >= 0; on_front--) {
        for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
            Point at = curve_point(point->spreads[study->cost_metric].mean, &point->spreads[study->skew_metric], false);
            unplaced += on_front && (isnan(at.x) || isnan(at.y));
            if (point->pareto != on_front || isnan(at.x) || isnan(at.y))
                continue;
            plot_add(on_front ? front : point_is_troubled(point) ? troubled : beaten, at);
            if (on_front)
                plot_add(intervals, at);
            if (on_front || study->point_count <= MOST_LABELLED_POINTS)
                chart_add_note(chart, at.x, at.y,
                               chart_text(chart, study->key_count > 1 ? "(%s)" : "%s",
                                          study_values_text(chart->arena, study, point, STUDY_NONE)));
        }
    }
    g_array_sort(front->points, curve_compare_x);
    if (study->key_count == 1)
        chart->title = chart_text(chart, "Skew against cost, by %s", study->keys[0].name);
    else
        chart->remark = "A point's label gives its values, in the order of the table's columns.";
    if (unplaced > 0)
        chart->title = chart_text(chart, "%s (%zu with no figure)", chart->title, unplaced);
}

/* The points of a curve differ in one key only. */
static void add_trade_off(GPtrArray *charts, const Study *study, size_t time)
{
    size_t slowdown = study_find_metric(study, "peak_slowdown"), along = choose_x_key(study);
    size_t all = study->point_count / study->keys[along].value_count, curves = MIN(all, COLOUR_COUNT), unplaced = 0;
    Chart *chart = chart_add(charts, "trade_off", NULL);
    curve_set_metric_axis(chart, &chart->x, &study->metrics[time]);
    curve_set_metric_axis(chart, &chart->y, &study->metrics[slowdown]);
    chart->y.from = 1;
    for (unsigned curve = 0; curve < curves; curve++) {
        Plot *intervals = chart_add_plot(chart, NULL, STYLE_INTERVALS, curve);
        Plot *line = chart_add_plot(chart, NULL, STYLE_MARKED_LINE, curve);
        for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
            if (curve_of(study, point, along) != curve)
                continue;
            Point at = curve_point(point->spreads[time].mean, &point->spreads[slowdown], false);
            if (isnan(at.x) || isnan(at.y)) {
                unplaced++;
                continue;
            }
            line->label = curve_label(chart, study, point, along);
            plot_add(line, at);
            plot_add(intervals, at);
            if (study->point_count <= MOST_TRADE_OFF_NOTES)
                chart_add_note(chart, at.x, at.y, study_value(study, point, along)->text);
        }
        g_array_sort(line->points, curve_compare_x);
    }
    chart->title = chart_text(chart, "%s against slowdown, by %s", chart->x.label, study->keys[along].name);
    if (all > curves)
        chart->title = chart_text(chart, "%s (%zu of %zu curves)", chart->title, curves, all);
    if (unplaced > 0)
        chart->title = chart_text(chart, "%s (%zu with no figure)", chart->title, unplaced);
    chart->remark = "Lower left is better. A slowdown is a request's time over its time without copying.";
}

static void add_distribution(GPtrArray *charts, const Study *study, size_t metric)
{
    const StudyMetric *about = &study->metrics[metric];
    g_autofree double *values = g_new(double, study->run_count);
    size_t count = 0;
    for (size_t i = 0; i < study->run_count; i++) {
        values[count] = standing_counted_figure(study, &study->runs[i], metric);
        count += isnan(values[count]) ? 0 : 1;
    }
    gsl_sort(values, 1, count);

    Chart *chart = add_metric_chart(charts, study, "", metric);
    chart->title = chart_text(chart, "%s over %zu seed%s", curve_metric_name(chart, about), study->run_count,
                              study->run_count == 1 ? "" : "s");
    if (count < study->run_count)
        chart->title =
            chart_text(chart, "%s (%s in %zu)", chart->title, cell_null_words(about), study->run_count - count);
    chart_set_axis(chart, &chart->x, curve_metric_name(chart, about), about->unit);
    chart_set_axis(chart, &chart->y, "Seeds at or below", UNIT_SHARE);
    chart->y.from = 0;
    chart->y.to = 1;
    Plot *steps = chart_add_plot(chart, NULL, STYLE_LINE, COLOUR_BLUE);
    for (size_t i = 0; i < count; i++) {
        if (i % (count / MOST_DOTS + 1) != 0 && i + MOST_DOTS / 4 < count) /* the tail keeps every seed */
            continue;
        plot_add(steps, (Point){ .x = values[i], .y = (double)i / (double)study->run_count });
        plot_add(steps, (Point){ .x = values[i], .y = (double)(i + 1) / (double)study->run_count });
    }
}

/* Each run has 0 or 1, so there is no distribution to show. */
static void add_chance(GPtrArray *charts, const Study *study, size_t metric)
{
    const StudyMetric *about = &study->metrics[metric];
    const Spread *share = &study->points[0].counted[metric];
    Chart *chart = add_metric_chart(charts, study, "", metric);
    chart->title = chart_text(chart, "%s: share of %zu seeds, and its 95%% interval", curve_metric_name(chart, about),
                              share->count);
    curve_set_metric_axis(chart, &chart->y, about);
    chart->x.from = -1;
    chart->x.to = 1;
    g_autoptr(GString) text = g_string_new(NULL);
    cell_append_chance(text, (Estimate){ share->mean, share->low, share->high });
    chart_add_tick(chart, &chart->x, 0, text->str);
    plot_add(chart_add_plot(chart, NULL, STYLE_INTERVALS, COLOUR_BLUE), curve_point(0, share, false));
}

static bool is_charted(const Study *study, size_t metric)
{
    if (metric == study->skew_metric || metric == study->cost_metric)
        return true;
    return (!study->metrics[metric].tier || study->tier_count <= MOST_TIERS) && study_metric_varies(study, metric);
}

void sweep_charts_add(GPtrArray *charts, const Study *study)
{
    if (study->rare_budget > 0)
        rare_charts_add(charts, study, choose_x_key(study));
    size_t time = trade_off_time_metric(study);
    if (time != STUDY_NONE)
        add_trade_off(charts, study, time);
    if (study->key_count > 0)
        add_front(charts, study);
    for (size_t metric = 0; metric < study->metric_count; metric++) {
        if (!is_charted(study, metric))
            continue;
        if (study->key_count == 0)
            (study->metrics[metric].is_chance ? add_chance : add_distribution)(charts, study, metric);
        else
            add_sweep_curves(charts, study, metric);
        if (study->key_count == 2)
            add_heat_map(charts, study, metric);
    }
}
