/* The report of a sweep or a plan. */
#include <math.h>

#include "analysis/report/page.h"
#include "analysis/report/study_charts.h"

enum { MOST_TABLE_BYTES = 2000000 };

static void append_spread(GString *body, const Spread *spread, Unit unit, size_t seeds)
{
    g_autoptr(GString) text = g_string_new(NULL);
    /* A mean of counts need not be whole. */
    Unit shown = unit == UNIT_COUNT && spread->min != spread->max ? UNIT_RATIO : unit;
    figure_append_human(text, figure_of(shown, spread->mean));
    if (spread->high > spread->low) {
        g_string_append(text, " ± ");
        figure_append_human(text, figure_of(shown, (spread->high - spread->low) / 2));
    }
    if (spread->count > 0 && spread->count < seeds)
        g_string_append_printf(text, " (%zu of %zu seeds)", spread->count, seeds);
    page_element(body, "td", text->str);
}

static void append_standing(GString *body, const Study *study, const StudyPoint *point)
{
    const struct {
        size_t count;
        const char *name;
    } troubles[] = { { point->stuck, "stuck" },
                     { point->cycling, "cycling" },
                     { point->moving, "still moving" },
                     { point->unrecovered, "unrecovered" },
                     { point->failed, "could not start" } };
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        if (troubles[i].count > 0)
            g_string_append_printf(text, "%s%zu %s", text->len ? ", " : "", troubles[i].count, troubles[i].name);
    if (study->kind == STUDY_PLAN && (size_t)(point - study->points) == study->answer)
        g_string_prepend(text, text->len ? "the answer; " : "the answer");
    else if (study->kind == STUDY_SWEEP && study->key_count > 0 && point->pareto)
        g_string_append(text, "Pareto front");
    page_element(body, study_point_troubles(point) > 0 ? "td class=\"fails\"" : "td class=\"holds\"", text->str);
}

static void append_row(GString *body, const Study *study, const StudyPoint *point, const bool *varies)
{
    g_string_append(body, "<tr>");
    for (size_t key = 0; key < study->key_count; key++)
        page_element(body, "th", study_value(study, point, key)->text);
    append_standing(body, study, point);
    for (size_t i = 0; i < study->requirement_count; i++)
        g_string_append_printf(body, "<td class=\"%s\">%s %zu of %zu</td>",
                               point->held[i] == study->seed_count ? "holds" : "fails",
                               point->held[i] == study->seed_count ? "✓" : "✗", point->held[i], study->seed_count);
    for (size_t i = 0; i < study->metric_count; i++)
        if (varies[i])
            append_spread(body, &point->spreads[i], study->metrics[i].unit, study->seed_count);
}

static void append_points(GString *body, const Study *study)
{
    g_autofree bool *varies = g_new(bool, study->metric_count);
    page_open_table(body, (const char *[]){ NULL });
    for (size_t key = 0; key < study->key_count; key++)
        page_element(body, "th", study->keys[key].name);
    page_element(body, "th", "Note");
    for (size_t i = 0; i < study->requirement_count; i++)
        page_element(body, "th", study->requirements[i].line);
    for (size_t i = 0; i < study->metric_count; i++) {
        varies[i] = study_metric_varies(study, i);
        if (varies[i])
            page_element(body, "th", study->metrics[i].key);
    }
    size_t shown = 0;
    for (; shown < study->point_count && body->len < MOST_TABLE_BYTES; shown++)
        append_row(body, study, &study->points[shown], varies);
    page_close_table(body);
    g_string_append(body,
                    "<p class=\"quiet\">Under an expect line: the seeds on which it held. Under a figure: its mean "
                    "and 95% interval. Figures that are the same in every run are left out.</p>\n");
    if (shown < study->point_count)
        g_string_append_printf(body,
                               "<p>These are the first %zu of %zu points; <code>shardsim export RESULT --table "
                               "runs</code> has them all.</p>\n",
                               shown, study->point_count);
}

bool report_add_study(Output *output, const Study *study, ReportOptions options, GError **error)
{
    g_autoptr(GPtrArray) charts = chart_list_new();
    study_charts_add(charts, study);

    g_autoptr(GString) body = g_string_new(NULL);
    page_heading(body, "Finding");
    page_element(body, "p", study->finding);
    append_points(body, study);
    bool is_drawn = page_charts(body, output, charts, options, error);
    page_scenario(body, study->scenario_yaml);
    page_finish(output, study->name, study->description, body);
    return is_drawn;
}
