#include <math.h>
#include <string.h>

#include "analysis/report/charts/curves.h"
#include "analysis/report/charts/study_charts.h"
#include "analysis/studies/statistics/standing.h"
#include "sim/util/each.h"

enum { MOST_TRADE_OFFS = 6 };

/* The figure against `xs`, which has a number or a NAN for each point. */
static Chart *add_scatter(GPtrArray *charts, const Study *study, const char *name, const double *xs)
{
    Chart *chart = chart_add(charts, name, NULL);
    chart_set_axis(chart, &chart->y, study->tuning.figure, study->tuning.unit);
    Plot *failing = chart_add_plot(chart, "fails some line", STYLE_CROSSES, COLOUR_RED);
    Plot *refuted = chart_add_plot(chart, "refuted by a fresh seed", STYLE_CROSSES, COLOUR_BLACK);
    Plot *serving = chart_add_plot(chart, "holds on its seeds", STYLE_INTERVALS, COLOUR_BLUE);
    Plot *best = chart_add_plot(chart, "best", STYLE_RINGS, COLOUR_BLACK);
    for (size_t i = 0; i < study->point_count; i++) {
        const TunedPoint *tuned = study->points[i].tuned;
        Point at = { xs[i], tuned->value, tuned->value, tuned->value, 0 };
        if (isnan(at.x) || isnan(at.y))
            continue;
        plot_add(tuned->rating <= RATING_PARTIAL ? serving : tuned->rating == RATING_REFUTED ? refuted : failing, at);
        if (i == study->answer)
            plot_add(best, at);
    }
    return chart;
}

static bool fails_another_line(const Study *study, const StudyPoint *point, size_t line)
{
    for (size_t other = 0; other <= study->requirement_count; other++)
        if (other != line && point->held[other] < point->seed_count)
            return true;
    for (size_t risk = 0; risk < study->risk_line_count; risk++)
        if (point->risks[risk].verdict != RISK_HOLDS)
            return true;
    return false;
}

/* The least figure that each bound would allow, among the points that were run and pass the other lines. */
static void add_front(Chart *chart, const Study *study, size_t line, const double *xs, bool is_upper_bound)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    double sign = is_upper_bound ? 1 : -1;
    for (size_t i = 0; i < study->point_count; i++) {
        Point at = { .x = xs[i] * sign, .y = study->points[i].tuned->value };
        if (!isnan(at.x) && !isnan(at.y) && !fails_another_line(study, &study->points[i], line))
            g_array_append_val(points, at);
    }
    g_array_sort(points, curve_compare_x);
    Plot *front = chart_add_plot(chart, "least found for each bound", STYLE_THIN_LINE, COLOUR_GREY);
    double least = INFINITY;
    EACH_ITEM (points, const Point, at) {
        if (at->y < least && isfinite(least))
            plot_add(front, (Point){ .x = at->x * sign, .y = least });
        if (at->y < least)
            plot_add(front, (Point){ .x = at->x * sign, .y = at->y });
        least = fmin(least, at->y);
    }
}

/* NAN if a run lacks the figure. */
static double worst_figure(const Study *study, const StudyPoint *point, size_t metric, bool is_upper_bound)
{
    double worst = NAN;
    for (const StudyRun *run = point->runs; run < point->runs + point->seed_count + point->tuned->fresh_count; run++) {
        double figure = standing_counted_figure(study, run, metric);
        if (isnan(figure))
            return NAN;
        worst = is_upper_bound ? fmax(worst, figure) : fmin(worst, figure);
    }
    return worst;
}

static void add_trade_off(GPtrArray *charts, const Study *study, size_t line)
{
    const StudyRequirement *requirement = &study->requirements[line];
    const StudyMetric *about = &study->metrics[requirement->metric];
    bool is_upper_bound = requirement->line[strcspn(requirement->line, "<>=!")] != '>';
    g_autofree double *xs = g_new(double, study->point_count);
    for (size_t i = 0; i < study->point_count; i++)
        xs[i] = worst_figure(study, &study->points[i], requirement->metric, is_upper_bound);
    g_autofree char *prefix = g_strdup_printf("trade_off_%zu_", line + 1);
    g_autofree char *name = study_chart_name(study, prefix, requirement->metric);
    Chart *chart = add_scatter(charts, study, name, xs);
    chart->title = chart_text(chart, "The price of %s", requirement->line);
    chart->remark =
        "Each mark is a point that was run, at its worst seed. A point that lacks either figure is left out.";
    chart_set_axis(chart, &chart->x, curve_metric_name(chart, about), about->unit);
    if (!isnan(requirement->bound))
        chart_add_rule(chart, &chart->x, requirement->bound, "bound");
    add_front(chart, study, line, xs, is_upper_bound);
}

static void add_key(GPtrArray *charts, const Study *study, size_t key)
{
    Ruler ruler = ruler_for(&study->keys[key]);
    g_autofree double *xs = g_new(double, study->point_count);
    for (size_t i = 0; i < study->point_count; i++)
        xs[i] = ruler_position(ruler, study->points[i].value_indices[key]);
    g_autofree char *name = g_strdup_printf("key_%zu", key + 1);
    Chart *chart = add_scatter(charts, study, name, xs);
    chart->title = chart_text(chart, "%s by %s", study->tuning.figure, ruler.key->name);
    ruler_set_axis(chart, &chart->x, ruler);
}

void tune_charts_add(GPtrArray *charts, const Study *study)
{
    for (size_t line = 0; line < study->requirement_count && charts->len < MOST_TRADE_OFFS; line++) {
        size_t metric = study->requirements[line].metric;
        if (metric != STUDY_NONE && !g_str_equal(study->metrics[metric].key, study->tuning.figure) &&
            (study_metric_varies(study, metric) || study_metric_repeats(study, metric)))
            add_trade_off(charts, study, line);
    }
    for (size_t key = 0; key < study->key_count; key++)
        add_key(charts, study, key);
}
