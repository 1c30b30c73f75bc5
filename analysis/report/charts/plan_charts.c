#include <math.h>

#include "analysis/report/charts/curves.h"
#include "analysis/report/charts/study_charts.h"
#include "analysis/studies/statistics/risks.h"
#include "analysis/studies/statistics/statistics.h"

enum { MOST_PLAN_CHARTS = 12 };

static Chart *add_plan_chart(GPtrArray *charts, const Study *study, const char *name, Ruler ruler)
{
    Chart *chart = chart_add(charts, name, NULL);
    ruler_set_axis(chart, &chart->x, ruler);
    if (study->answer != STUDY_NONE) {
        size_t index = study->points[study->answer].value_indices[0];
        chart_add_rule(chart, &chart->x, ruler_position(ruler, index),
                       chart_text(chart, "answer: %s", ruler.key->values[index].text));
    }
    return chart;
}

static void add_requirement(GPtrArray *charts, const Study *study, size_t index, Ruler ruler)
{
    const StudyRequirement *requirement = &study->requirements[index];
    const StudyMetric *about = &study->metrics[requirement->metric];
    g_autofree char *prefix = g_strdup_printf("expect_%zu_", index + 1);
    g_autofree char *name = study_chart_name(study, prefix, requirement->metric);
    Chart *chart = add_plan_chart(charts, study, name, ruler);
    chart->title = chart_text(chart, "%s (%s)", requirement->line, curve_seeds_text(chart, study));
    curve_set_metric_axis(chart, &chart->y, about);
    if (!isnan(requirement->bound))
        chart_add_rule(chart, &chart->y, requirement->bound, "bound");
    study_chart_add_curve(chart, study, requirement->metric, 0, 0, 1);
    Plot *failing = chart_add_plot(chart, "fails on some seed", STYLE_CROSSES, COLOUR_RED);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        Point at = { .x = ruler_position(ruler, point->value_indices[0]),
                     .y = study_chart_level(point, requirement->metric) };
        if (point->held[index] < study->seed_count)
            plot_add(failing, at);
    }
    study_chart_place_nulls(chart, about);
}

static void add_risk(GPtrArray *charts, const Study *study, size_t index, Ruler ruler)
{
    const RiskLine *line = &study->risk_lines[index];
    g_autofree char *name = g_strdup_printf("risk_%zu_%s", index + 1, line->key);
    Chart *chart = add_plan_chart(charts, study, name, ruler);
    chart->title = chart_text(chart, "%s (%zu seeds, with 95%% intervals)", line->line, study->seed_count);
    chart_set_axis(chart, &chart->y, "Runs that miss", UNIT_SHARE);
    chart->y.from = 0;
    chart_add_rule(chart, &chart->y, risk_allowed_share(line), "allowed");
    Plot *shares = chart_add_plot(chart, NULL, STYLE_INTERVALS, COLOUR_BLUE);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        Estimate share = statistics_share(point->risks[index].misses, point->seed_count);
        plot_add(shares,
                 (Point){ ruler_position(ruler, point->value_indices[0]), share.value, share.low, share.high, 0 });
    }
}

void plan_charts_add(GPtrArray *charts, const Study *study)
{
    Ruler ruler = ruler_for(&study->keys[0]);
    Chart *chart = add_plan_chart(charts, study, "plan", ruler);
    chart->title =
        study->risk_line_count > 0 ? "Expect lines that are shown to hold" : "Expect lines that hold on every seed";
    chart_set_axis(chart, &chart->y, "Lines", UNIT_COUNT);
    chart->y.from = 0;
    chart_add_rule(chart, &chart->y, (double)(study->requirement_count + study->risk_line_count), "required");
    Plot *line = chart_add_plot(chart, NULL, STYLE_MARKED_LINE, COLOUR_BLUE);
    Plot *skipping = chart_add_plot(chart, "fails, as an event is skipped or refused", STYLE_CROSSES, COLOUR_RED);
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        Point at = { .x = ruler_position(ruler, point->value_indices[0]) };
        for (size_t i = 0; i < study->requirement_count; i++)
            at.y += point->held[i] == study->seed_count;
        for (size_t i = 0; i < study->risk_line_count; i++)
            at.y += point->risks[i].verdict == RISK_HOLDS;
        plot_add(line, at);
        if (point->held[study->requirement_count] < study->seed_count)
            plot_add(skipping, at);
    }
    for (size_t i = 0; i < MIN(study->requirement_count, MOST_PLAN_CHARTS); i++)
        if (study->requirements[i].metric != STUDY_NONE)
            add_requirement(charts, study, i, ruler);
    for (size_t i = 0; i < MIN(study->risk_line_count, MOST_PLAN_CHARTS); i++)
        add_risk(charts, study, i, ruler);
}
