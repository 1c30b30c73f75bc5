#include "analysis/report/charts/study_charts.h"

#include <string.h>

#include "analysis/report/charts/curves.h"
#include "analysis/report/charts/scale.h"
#include "analysis/studies/present/cells.h"
#include "analysis/studies/statistics/standing.h"
#include "sim/util/each.h"

enum { MOST_NAME_BYTES = 100, MOST_NOTED_POINTS = 24 };
/* How far above all figures the nulls are drawn, as a share of the axis. */
#define NULL_HEADROOM 0.15

bool study_metric_varies(const Study *study, size_t metric)
{
    double first = standing_counted_figure(study, &study->runs[0], metric);
    for (size_t i = 1; i < study->run_count && !study_metric_repeats(study, metric); i++) {
        double other = standing_counted_figure(study, &study->runs[i], metric);
        if (first != other && !(isnan(first) && isnan(other)))
            return true;
    }
    return false;
}

/* A tier's name is the user's text. */
char *study_chart_name(const Study *study, const char *prefix, size_t metric)
{
    const StudyMetric *about = &study->metrics[metric];
    size_t plain = strspn(about->key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");
    if (about->key[plain] == '\0' && plain <= MOST_NAME_BYTES)
        return g_strconcat(prefix, about->key, NULL);
    return g_strdup_printf("%sfigure_%zu", prefix, metric);
}

double study_chart_level(const StudyPoint *point, size_t metric)
{
    return isnan(point->spreads[metric].mean) ? INFINITY : point->spreads[metric].mean;
}

void study_chart_add_curve(Chart *chart, const Study *study, size_t metric, size_t along, unsigned curve, size_t curves)
{
    curve_add(chart, study, metric, along, curve, curves);
    const char *name = ((const Plot *)chart->plots->pdata[chart->plots->len - 1])->label;
    const char *words = cell_null_words(&study->metrics[metric]);
    const char *label = name ? chart_text(chart, "%s: %s", name, words) : chart_text(chart, "runs with %s", words);
    Plot *nulls = chart_add_plot(chart, label, STYLE_RINGS, curve);
    Plot *others =
        chart_add_plot(chart, name ? NULL : "the other runs alone", STYLE_INTERVALS, name ? curve : COLOUR_GREY);
    Ruler ruler = ruler_for(&study->keys[along]);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        const Spread *counted = &point->counted[metric];
        if (curve_of(study, point, along) != curve || counted->count == study->seed_count)
            continue;
        double x = ruler_position(ruler, point->value_indices[along]);
        plot_add(nulls, (Point){ .x = x, .y = INFINITY });
        plot_add(others, curve_point(x, counted, study->kind == STUDY_PLAN));
        if (counted->count > 0 && curves == 1 && study->point_count <= MOST_NOTED_POINTS)
            chart_add_note(chart, x, INFINITY,
                           chart_text(chart, "%zu of %zu", study->seed_count - counted->count, study->seed_count));
    }
}

void study_chart_place_nulls(Chart *chart, const StudyMetric *metric)
{
    scale_consider_log(chart, &chart->y);
    AxisScale scale = scale_of(chart, &chart->y);
    double level = scale_value(&scale, scale.to + (scale.to - scale.from) * NULL_HEADROOM);
    bool has_nulls = false;
    EACH_POINTER (chart->plots, const Plot, plot) {
        const GArray *points = plot->points;
        EACH_ITEM (points, Point, point) {
            has_nulls |= point->y == INFINITY;
            point->y = point->y == INFINITY ? level : point->y;
        }
    }
    EACH_ITEM (chart->notes, Caption, caption)
        caption->y = fmin(caption->y, level);
    if (!has_nulls)
        return;
    chart_add_rule(chart, &chart->y, level, cell_null_words(metric));
    chart->y.numbers_to = scale_value(&scale, scale.to);
}
