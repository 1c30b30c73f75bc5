/* The report of a run, and of several runs side by side. */
#include <string.h>

#include "analysis/metrics/expect.h"
#include "analysis/metrics/hot_node.h"
#include "analysis/metrics/summary.h"
#include "analysis/metrics/verdict.h"
#include "analysis/report/charts/node_charts.h"
#include "analysis/report/charts/observed.h"
#include "analysis/report/charts/timeline.h"
#include "analysis/report/page/figures.h"
#include "analysis/report/page/page.h"
#include "analysis/report/page/replay.h"
#include "analysis/studies/statistics/standing.h"
#include "models/scenario/expect_line.h"
#include "models/systems.h"

enum { MOST_EXPECT_ROWS = 200 };

static char *found_text(const Expectations *expectations, size_t line, const Record *record, const json_t *summary)
{
    LineSubject subject = expectations_line_subject(expectations, line);
    const Metric *metric = subject.node || subject.tier ? NULL : metric_find(subject.figure);
    MetricValue value = expectations_line_found(expectations, line, record);
    if (metric_value_is_null(value))
        return metric ? figures_text(metric, summary)
                      : g_strdup(g_str_equal(subject.figure, WATERMARKS_KEY) ? "never" : "no figure");
    GString *text = g_string_new(NULL);
    metric_value_append_human(text, value);
    if (expectations_line_cut_short_by(expectations, line, record)) {
        g_string_append(text, " when the run ended, and not over");
    } else if (metric && standing_endless(summary, metric->key)) {
        g_autofree char *endless = figures_text(metric, summary);
        g_string_prepend(g_string_prepend(text, "; the line was judged by "), endless);
    }
    return g_string_free(text, FALSE);
}

static void append_expect_row(GString *rows, const Expectation *line, const char *failure, const char *found)
{
    g_string_append(rows, "<tr>");
    page_element(rows, failure ? "td class=\"fails\"" : "td class=\"holds\"", failure ? "✗ fails" : "✓ holds");
    page_element(rows, "td", line->line);
    page_element(rows, "td", found);
}

/* Also judges the run, as its lines are part of that. */
static Safety append_expectations(GString *body, const Record *record, const json_t *summary, GString *why)
{
    Safety safety = safety_of_run(summary, why);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_parse(record->scenario_yaml, strlen(record->scenario_yaml), "the scenario",
                                                  &(ScenarioOptions){ .systems = systems }, &error);
    g_autoptr(Expectations) expectations = scenario ? expectations_new(scenario, &error) : NULL;
    if (!expectations) {
        g_prefix_error(&error, "The expect lines cannot be judged: ");
        page_element(body, "p class=\"fails\"", error->message);
        return safety_doubt(safety, why, "the expect lines cannot be judged");
    }
    for (size_t i = 0; i < MIN(scenario->risk_line_count, MOST_EXPECT_ROWS); i++) {
        g_autofree char *note = g_strconcat(scenario->risk_lines[i].line, RISK_LINE_NOTE ".", NULL);
        page_element(body, "p", note);
    }
    if (scenario->expectation_count == 0)
        return safety;
    g_autoptr(GString) rows = g_string_new(NULL);
    size_t held = 0;
    const char *failed_line = NULL;
    for (size_t i = 0; i < scenario->expectation_count; i++) {
        g_autofree char *failure = expectations_line_failure(expectations, i, record);
        held += !failure;
        failed_line = failure && !failed_line ? scenario->expectations[i].line : failed_line;
        if (i >= MOST_EXPECT_ROWS)
            continue;
        g_autofree char *found = found_text(expectations, i, record, summary);
        append_expect_row(rows, &scenario->expectations[i], failure, found);
    }
    g_autofree char *skipped = expectations_omission(expectations, record);
    g_string_append_printf(body, "<p class=\"%s\">Expect lines that hold: %zu of %zu%s.</p>\n",
                           held == scenario->expectation_count && !skipped ? "holds" : "fails", held,
                           scenario->expectation_count, skipped ? EXPECT_OMISSION_REMARK : "");
    g_string_append(body, "<div class=\"wrapped\">");
    page_open_table(body, (const char *[]){ "Result", "Expected", "Found", NULL });
    g_string_append(body, rows->str);
    page_close_table(body);
    g_string_append(body, "</div>\n");
    if (scenario->expectation_count > MOST_EXPECT_ROWS)
        g_string_append_printf(body, "<p>The first %d are shown.</p>\n", MOST_EXPECT_ROWS);
    return failed_line ? safety_doubt_line(safety, why, failed_line) : safety;
}

static Safety append_account(GString *body, const char *heading, const Record *record, const json_t *summary,
                             GString *why)
{
    g_autofree char *verdict = verdict_text(record), *hot = hot_node_text(record);
    page_element(body, "h2", heading);
    if (hot)
        page_element(body, "p class=\"hot-node\"", hot);
    page_element(body, "pre", verdict);
    return append_expectations(body, record, summary, why);
}

const char *const report_run_files[] = {
    REPORT_FILE_NAME,          "charts/skew.svg",
    "charts/disk_use.svg",     "charts/missing_copies.svg",
    "charts/copy_traffic.svg", "charts/slowdown.svg",
    "charts/copies.svg",       "charts/load.svg",
    "charts/tier_skew.svg",    NULL,
};

bool report_add_run(Output *output, const Record *record, ReportOptions options, GError **error)
{
    static void (*const makers[])(GPtrArray * charts, const Record *record) = {
        timeline_add_skews,   timeline_add_tier_skews, node_charts_add_disks,  timeline_add_missing,
        timeline_add_traffic, timeline_add_slowdown,   node_charts_add_copies, node_charts_add_load,
    };
    g_autoptr(GPtrArray) charts = chart_list_new();
    observed_add_charts(charts, options.observed, &(LabelledRun){ record->name, record }, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++)
        makers[i](charts, record);

    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GString) account = g_string_new(NULL), why = g_string_new(NULL);
    g_autoptr(json_t) summary = summary_without_nodes(record);
    Safety safety = append_account(account, "What happened", record, summary, why);
    g_autofree char *reason = g_strconcat("In this run, ", safety == SAFETY_SAFE ? safety_shown : why->str, NULL);
    safety_append_banner(body, safety, reason);
    g_string_append(body, account->str);
    bool is_drawn = page_charts(body, output, charts, options, error);
    replay_append(body, record);
    page_scenario(body, record->scenario_yaml);
    page_finish(output, record->name, record->description, body);
    return is_drawn;
}

/* The verdict and the table go to `body`, and each run's own account to `accounts`. */
static void compare_runs(GString *body, GString *accounts, const LabelledRun *runs, size_t count)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) reasons = g_string_new(NULL);
    FigureColumn columns[REPORT_MOST_RUNS] = { 0 };
    const char *whys[REPORT_MOST_RUNS] = { 0 };
    Safety worst = SAFETY_SAFE;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) why = g_string_new(NULL);
        const json_t *summary = arena_json(arena, summary_without_nodes(runs[i].record));
        columns[i] = (FigureColumn){ runs[i].label, summary,
                                     append_account(accounts, runs[i].label, runs[i].record, summary, why) };
        whys[i] = why->len ? arena_printf(arena, "In %s, %s", runs[i].label, why->str)
                           : arena_printf(arena, "The run %s is safe", runs[i].label);
        worst = MAX(worst, columns[i].safety);
    }
    for (int safety = (int)worst; safety >= 0; safety--)
        for (size_t i = 0; i < count; i++)
            if ((int)columns[i].safety == safety)
                g_string_append_printf(reasons, "%s%s", reasons->len ? ". " : "", whys[i]);
    safety_append_banner(body, worst,
                         worst == SAFETY_SAFE ? arena_printf(arena, "In every run, %s", safety_shown) : reasons->str);
    page_element(body, "h2", "Side by side");
    figures_append_table(body, columns, count);
}

bool report_add_comparison(Output *output, const LabelledRun *runs, size_t count, ReportOptions options, GError **error)
{
    g_assert(count > 0 && count <= REPORT_MOST_RUNS);
    g_autoptr(GPtrArray) charts = chart_list_new();
    observed_add_charts(charts, options.observed, runs, count);
    timeline_add_comparison(charts, runs, count);

    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GString) accounts = g_string_new(NULL);
    compare_runs(body, accounts, runs, count);
    bool is_drawn = page_charts(body, output, charts, options, error);
    g_string_append(body, accounts->str);
    g_autofree char *title = g_strdup_printf("%zu runs compared", count);
    page_finish(output, title, NULL, body);
    return is_drawn;
}
