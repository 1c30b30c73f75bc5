/* The report of a study. */
#include "analysis/report/charts/scale.h"
#include "analysis/report/charts/study_charts.h"
#include "analysis/report/page/page.h"
#include "analysis/studies/present/cells.h"
#include "analysis/studies/present/rare_text.h"
#include "analysis/studies/present/tuning_text.h"
#include "analysis/studies/statistics/points.h"
#include "sim/util/each.h"

enum { MOST_TABLE_BYTES = 2000000 };

static void append_standing(GString *body, const Study *study, const StudyPoint *point)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (point->tuned) {
        tuning_append_rating(text, study, point, 0);
        page_element(body, point->tuned->rating > RATING_PARTIAL ? "td class=\"fails\"" : "td class=\"holds\"",
                     text->str);
        g_string_truncate(text, 0);
        tuning_append_value(text, study, point, 0);
        page_element(body, "td", text->str);
        return;
    }
    cell_append_troubles(text, point);
    if (study->kind == STUDY_PLAN && (size_t)(point - study->points) == study->answer)
        g_string_prepend(text, text->len ? "the answer; " : "the answer");
    else if (study->kind == STUDY_SWEEP && study->key_count > 0 && point->pareto)
        g_string_append(text, "Pareto front");
    page_element(body, point_is_troubled(point) ? "td class=\"fails\"" : "td class=\"holds\"", text->str);
}

static void append_held(GString *body, G_GNUC_UNUSED const Study *study, const StudyPoint *point, size_t requirement)
{
    bool holds = point->held[requirement] == point->seed_count;
    g_string_append_printf(body, "<td class=\"%s\">%s %zu of %zu</td>", holds ? "holds" : "fails", holds ? "✓" : "✗",
                           point->held[requirement], point->seed_count);
}

static void append_figure(GString *body, const Study *study, const StudyPoint *point, size_t metric)
{
    g_autoptr(GString) text = g_string_new(NULL);
    cell_append_spread(text, study, point, metric);
    page_element(body, "td", text->str);
}

static void append_difference(GString *body, const Study *study, const StudyPoint *point, size_t metric)
{
    g_autoptr(GString) text = g_string_new(NULL);
    cell_append_difference(text, study, point, metric);
    page_element(body, "td", text->str);
}

static void append_risk(GString *body, const Study *study, const StudyPoint *point, size_t line)
{
    g_autoptr(GString) text = g_string_new(NULL);
    cell_append_risk(text, study, point, line);
    g_string_append_printf(text, " (missed by %zu of %zu runs)", point->risks[line].misses, point->seed_count);
    page_element(body, point->risks[line].verdict == RISK_HOLDS ? "td class=\"holds\"" : "td class=\"fails\"",
                 text->str);
}

/* A row for each point. A column whose heading is NULL is left out. */
static void append_table(GString *body, const Study *study, const char *const *headings, size_t columns,
                         void (*append_cell)(GString *body, const Study *study, const StudyPoint *point, size_t column))
{
    size_t shown = 0, most_bytes = body->len + MOST_TABLE_BYTES;
    page_open_table(body, (const char *[]){ NULL });
    for (size_t key = 0; key < study->key_count; key++)
        page_element(body, "th", study->keys[key].name);
    page_element(body, "th", "Note");
    if (study->kind == STUDY_TUNE)
        page_element(body, "th", study->tuning.figure);
    g_autoptr(GPtrArray) rows = points_in_order_shown(study);
    for (size_t i = 0; i < columns; i++)
        if (headings[i])
            page_element(body, "th", headings[i]);
    for (; shown < study->point_count && body->len < most_bytes; shown++) {
        const StudyPoint *point = rows->pdata[shown];
        g_string_append(body, "<tr>");
        for (size_t key = 0; key < study->key_count; key++)
            page_element(body, "th", study_value(study, point, key)->text);
        append_standing(body, study, point);
        for (size_t i = 0; i < columns; i++)
            if (headings[i])
                append_cell(body, study, point, i);
    }
    page_close_table(body);
    if (shown < study->point_count)
        g_string_append_printf(body,
                               "<p>These are the first %zu of %zu points; <code>shardsim export RESULT --table "
                               "runs</code> has them all.</p>\n",
                               shown, study->point_count);
}

static void append_rare_loss(GString *body, const Study *study, const StudyPoint *point, size_t column)
{
    g_autoptr(GString) text = g_string_new(NULL);
    rare_append_cell(text, study, point, column);
    page_element(body, "td", text->str);
}

static void append_points(GString *body, const Study *study)
{
    if (study->rare_budget > 0) {
        append_table(body, study, rare_headings, RARE_COLUMNS, append_rare_loss);
        page_element(body, "p class=\"quiet\"", rare_caption);
    }
    g_autofree const char **headings =
        g_new0(const char *, study->requirement_count + study->risk_line_count + study->metric_count);
    for (size_t i = 0; i < study->requirement_count; i++)
        headings[i] = study->requirements[i].line;
    if (study->requirement_count > 0) {
        page_element(body, "p class=\"quiet\"", "The seeds on which each expect line held:");
        append_table(body, study, headings, study->requirement_count, append_held);
    }
    for (size_t i = 0; i < study->risk_line_count; i++)
        headings[i] = study->risk_lines[i].line;
    if (study->risk_line_count > 0) {
        page_element(body, "p class=\"quiet\"", "What the seeds establish of the lines on many runs:");
        append_table(body, study, headings, study->risk_line_count, append_risk);
    }
    for (size_t i = 0; i < study->metric_count; i++)
        headings[i] = study_metric_varies(study, i) ? study->metrics[i].key : NULL;
    page_element(body, "p class=\"quiet\"", "The figures that differ between runs, as means with 95% intervals:");
    append_table(body, study, headings, study->metric_count, append_figure);
    if (study->kind == STUDY_SWEEP && study->point_count > 1 && study->seed_count > 1) {
        page_element(body, "p class=\"quiet\"",
                     "Their differences from the baseline on the same seeds, with 95% intervals:");
        append_table(body, study, headings, study->metric_count, append_difference);
    }
}

bool report_add_study(Output *output, const Study *study, ReportOptions options, GError **error)
{
    g_autoptr(GPtrArray) charts = chart_list_new();
    static void (*const add_charts[])(GPtrArray *, const Study *) = {
        [STUDY_SWEEP] = sweep_charts_add, [STUDY_PLAN] = plan_charts_add, [STUDY_TUNE] = tune_charts_add
    };
    add_charts[study->kind](charts, study);
    EACH_POINTER (charts, Chart, chart) {
        scale_consider_log(chart, &chart->x);
        scale_consider_log(chart, &chart->y);
    }

    g_autoptr(GString) body = g_string_new(NULL);
    page_element(body, "h2", "Finding");
    page_element(body, "p", study->finding);
    /* A tuning's tables are long, and its charts say more. */
    if (study->kind != STUDY_TUNE)
        append_points(body, study);
    bool is_drawn = page_charts(body, output, charts, options, error);
    if (study->kind == STUDY_TUNE) {
        page_element(body, "h2", "The points that were run");
        append_points(body, study);
    }
    page_scenario(body, study->scenario_yaml);
    page_finish(output, study->name, study->description, body);
    return is_drawn;
}
