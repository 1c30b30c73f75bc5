/* The report of a study. */
#include "analysis/report/charts/scale.h"
#include "analysis/report/charts/study_charts.h"
#include "analysis/report/page/figures.h"
#include "analysis/report/page/page.h"
#include "analysis/studies/present/cells.h"
#include "analysis/studies/present/rare_text.h"
#include "analysis/studies/present/tuning_text.h"
#include "analysis/studies/statistics/points.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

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
    const StudyMetric *about = &study->metrics[metric];
    cell_append_spread(text, study, point, metric);
    bool is_endless = about->null_is_endless && point->counted[metric].count + point->failed < point->seed_count;
    if (is_endless && about->unit == UNIT_SECONDS)
        g_string_replace(text, cell_null_words(about), figures_endless_words(about->key), 1);
    page_element(body, is_endless ? "td class=\"fails\"" : "td", text->str);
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

/* `key` is a figure's, or NULL. */
typedef struct {
    const char *heading, *key;
    size_t which;
} PointColumn;

typedef void CellWriter(GString *body, const Study *study, const StudyPoint *point, size_t which);

static const char *metric_name(Arena *arena, const StudyMetric *metric)
{
    const Metric *row = metric->is_own ? NULL : metric_find(metric->figure);
    const char *name = row ? row->name : metric->figure;
    return metric->tier ? arena_printf(arena, "%s, tier %s", name, metric->tier) : name;
}

static void append_headings(GString *body, const Study *study, const GArray *columns)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t key = 0; key < study->key_count; key++)
        g_string_append_printf(keys, "%s%s", key ? ", " : "", study->keys[key].name);
    page_open_table(body, (const char *[]){ NULL });
    page_wrapping_element(body, "th", keys->len ? keys->str : "Runs");
    page_element(body, "th", "Verdict");
    if (study->kind == STUDY_TUNE) {
        const Metric *minimised = metric_find(study->tuning.figure);
        page_element(body, "th", "Note");
        figures_append_heading(body, minimised ? minimised->name : study->tuning.figure, study->tuning.figure);
    }
    EACH_ITEM (columns, const PointColumn, column) {
        if (column->key)
            figures_append_heading(body, column->heading, column->key);
        else
            page_element(body, "th", column->heading);
    }
    if (study->kind != STUDY_TUNE)
        page_element(body, "th", "Note");
}

/* A row for each point. Its values share one cell, so that all stay in view while the table scrolls. */
static void append_table(GString *body, const Study *study, const Safety *safeties, const GArray *columns,
                         CellWriter *append_cell)
{
    size_t shown = 0, most_bytes = body->len + MOST_TABLE_BYTES;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) rows = points_in_order_shown(study);
    append_headings(body, study, columns);
    for (; shown < study->point_count && body->len < most_bytes; shown++) {
        const StudyPoint *point = rows->pdata[shown];
        g_string_append(body, "<tr>");
        page_element(body, "th", study->key_count ? study_values_text(arena, study, point, STUDY_NONE) : "all");
        safety_append_cell(body, safeties[point - study->points]);
        if (point->tuned)
            append_standing(body, study, point);
        EACH_ITEM (columns, const PointColumn, column)
            append_cell(body, study, point, column->which);
        if (!point->tuned)
            append_standing(body, study, point);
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

static bool reads_alike_everywhere(const Study *study, size_t metric)
{
    g_autoptr(GString) first = g_string_new(NULL), other = g_string_new(NULL);
    size_t started = 0;
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        if (point->failed == point->seed_count)
            continue;
        cell_append_spread(started++ ? g_string_truncate(other, 0) : first, study, point, metric);
        if (started > 1 && !g_string_equal(first, other))
            return false;
    }
    return started > 1;
}

/* Loss of data comes first, and then what the expect lines test. */
static size_t metric_rank(const Study *study, size_t metric)
{
    size_t rank = figures_rank(study->metrics[metric].figure);
    for (size_t line = 0; rank > 0 && line < study->requirement_count; line++)
        if (study->requirements[line].metric == metric)
            return 1;
    return rank == 0 ? 0 : rank + 1;
}

static int compare_columns(const void *left, const void *right, void *study)
{
    return ORDER_OF(metric_rank(study, ((const PointColumn *)left)->which),
                    metric_rank(study, ((const PointColumn *)right)->which));
}

static void add_column(GArray *columns, const char *heading, const char *key, size_t which)
{
    g_array_append_vals(columns, &(PointColumn){ heading, key, which }, 1);
}

static void append_figures(GString *body, const Study *study, const Safety *safeties)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(PointColumn));
    for (size_t i = 0; i < study->metric_count; i++)
        if (study_metric_varies(study, i) && !reads_alike_everywhere(study, i))
            add_column(columns, metric_name(arena, &study->metrics[i]), study->metrics[i].key, i);
    g_array_sort_with_data(columns, compare_columns, (void *)study);
    bool has_other_table = study->rare_budget > 0 || study->requirement_count > 0 || study->risk_line_count > 0;
    if (columns->len == 0 && has_other_table)
        return;
    page_element(body, "p class=\"quiet\"", "The figures that differ, as means with 95% intervals:");
    append_table(body, study, safeties, columns, append_figure);
    if (study->kind == STUDY_SWEEP && study->point_count > 1 && study->seed_count > 1 && columns->len > 0) {
        page_element(body, "p class=\"quiet\"",
                     "Their differences from the baseline on the same seeds, with 95% intervals:");
        append_table(body, study, safeties, columns, append_difference);
    }
}

static bool holds_everywhere(const Study *study, size_t requirement)
{
    for (size_t i = 0; i < study->point_count; i++)
        if (study->points[i].held[requirement] < study->points[i].seed_count)
            return false;
    return true;
}

static int compare_lines(const void *left, const void *right, void *study)
{
    return ORDER_OF(holds_everywhere(study, ((const PointColumn *)left)->which),
                    holds_everywhere(study, ((const PointColumn *)right)->which));
}

static void append_points(GString *body, const Study *study, const Safety *safeties)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(PointColumn));
    if (study->rare_budget > 0) {
        for (size_t i = 0; i < RARE_COLUMNS; i++)
            add_column(columns, rare_headings[i], NULL, i);
        append_table(body, study, safeties, columns, append_rare_loss);
        page_element(body, "p class=\"quiet\"", rare_caption);
    }
    g_array_set_size(columns, 0);
    for (size_t i = 0; i < study->requirement_count; i++)
        add_column(columns, study->requirements[i].line, NULL, i);
    g_array_sort_with_data(columns, compare_lines, (void *)study);
    if (columns->len > 0) {
        page_element(body, "p class=\"quiet\"", "The seeds on which each expect line held:");
        append_table(body, study, safeties, columns, append_held);
    }
    g_array_set_size(columns, 0);
    for (size_t i = 0; i < study->risk_line_count; i++)
        add_column(columns, study->risk_lines[i].line, NULL, i);
    if (columns->len > 0) {
        page_element(body, "p class=\"quiet\"", "What the seeds establish of the lines on many runs:");
        append_table(body, study, safeties, columns, append_risk);
    }
    append_figures(body, study, safeties);
}

/* A search stands as its answer, and any other study as its worst point. Fills in each point's `safeties`. */
static void append_verdict(GString *body, const Study *study, Safety *safeties)
{
    g_autoptr(GString) why = g_string_new(NULL), text = g_string_new(NULL);
    size_t counts[SAFETIES] = { 0 }, worst = 0;
    for (size_t i = 0; i < study->point_count; i++) {
        safeties[i] = safety_of_point(study, &study->points[i], g_string_truncate(why, 0));
        counts[safeties[i]]++;
        worst = safeties[i] > safeties[worst] ? i : worst;
    }
    bool is_search = study->kind != STUDY_SWEEP, has_answer = is_search && study->answer != STUDY_NONE;
    if (study->point_count == 0) {
        safety_append_banner(body, SAFETY_AT_RISK, "No point could be run");
        return;
    }
    const StudyPoint *point = &study->points[has_answer ? study->answer : worst];
    Safety safety = safety_of_point(study, point, g_string_truncate(why, 0));
    if (has_answer) {
        g_string_printf(text, "At the answer, %s, ", point->label);
    } else if (is_search) {
        g_string_printf(text, "No answer was found. At %s, ", point->label);
    } else if (safety == SAFETY_SAFE || study->point_count == 1) {
        g_string_assign(text, safety == SAFETY_SAFE ? "In every run, " : "Here ");
    } else {
        g_string_printf(text, "Of %zu points: %zu with data lost, %zu at risk, %zu safe. At %s, ", study->point_count,
                        counts[SAFETY_LOST], counts[SAFETY_AT_RISK], counts[SAFETY_SAFE], point->label);
    }
    size_t seeds = point->seed_count + (point->tuned ? point->tuned->fresh_count : 0);
    g_string_append(text, safety == SAFETY_SAFE ? safety_shown : why->str);
    if (safety == SAFETY_SAFE)
        g_string_append_printf(text, ". That rests on %zu seed%s", seeds, seeds == 1 ? "" : "s");
    if (safety == SAFETY_SAFE && point->rare)
        g_string_append(text, ". Forced runs put the chance of losing data within the expect lines");
    safety_append_banner(body, is_search && !has_answer ? MAX(safety, SAFETY_AT_RISK) : safety, text->str);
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
    g_autofree Safety *safeties = g_new0(Safety, study->point_count + 1);
    append_verdict(body, study, safeties);
    page_element(body, "h2", "Finding");
    page_element(body, "p", study->finding);
    /* A tuning's tables are long, and its charts say more. */
    if (study->kind != STUDY_TUNE)
        append_points(body, study, safeties);
    bool is_drawn = page_charts(body, output, charts, options, error);
    if (study->kind == STUDY_TUNE) {
        page_element(body, "h2", "The points that were run");
        append_points(body, study, safeties);
    }
    page_scenario(body, study->scenario_yaml);
    page_finish(output, study->name, study->description, body);
    return is_drawn;
}
