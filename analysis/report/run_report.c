/* The report of a run, and of several runs side by side. */
#include <string.h>

#include "analysis/metrics/expect.h"
#include "analysis/metrics/metrics.h"
#include "analysis/metrics/verdict.h"
#include "analysis/report/charts/node_charts.h"
#include "analysis/report/charts/observed.h"
#include "analysis/report/charts/timeline.h"
#include "analysis/report/page/page.h"
#include "analysis/report/page/replay.h"
#include "models/scenario/expect_line.h"
#include "models/systems.h"

enum { MOST_EXPECT_ROWS = 200 };

static void append_expect_row(GString *rows, const Expectation *line, const char *failure, const Record *record)
{
    const Metric *metric = metric_find(line->key);
    g_autoptr(GString) found = g_string_new(metric ? NULL : failure);
    if (metric)
        metric_value_append_human(found, metric_measure(metric, record));
    g_string_append(rows, "<tr>");
    page_element(rows, failure ? "td class=\"fails\"" : "td class=\"holds\"", failure ? "✗ fails" : "✓ holds");
    page_element(rows, "td", line->line);
    page_element(rows, "td", found->str);
}

static void append_expectations(GString *body, const Record *record)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_parse(record->scenario_yaml, strlen(record->scenario_yaml), "the scenario",
                                                  &(ScenarioOptions){ .systems = systems }, &error);
    g_autoptr(Expectations) expectations = scenario ? expectations_new(scenario, &error) : NULL;
    if (!expectations) {
        g_prefix_error(&error, "The expect lines cannot be judged: ");
        page_element(body, "p class=\"fails\"", error->message);
        return;
    }
    for (size_t i = 0; i < MIN(scenario->risk_line_count, MOST_EXPECT_ROWS); i++) {
        g_autofree char *note = g_strconcat(scenario->risk_lines[i].line, RISK_LINE_NOTE ".", NULL);
        page_element(body, "p", note);
    }
    if (scenario->expectation_count == 0)
        return;
    g_autoptr(GString) rows = g_string_new(NULL);
    size_t held = 0;
    for (size_t i = 0; i < scenario->expectation_count; i++) {
        g_autofree char *failure = expectations_line_failure(expectations, i, record);
        held += !failure;
        if (i < MOST_EXPECT_ROWS)
            append_expect_row(rows, &scenario->expectations[i], failure, record);
    }
    g_autofree char *skipped = expectations_omission(expectations, record);
    g_string_append_printf(body, "<p class=\"%s\">Expect lines that hold: %zu of %zu%s.</p>\n",
                           held == scenario->expectation_count && !skipped ? "holds" : "fails", held,
                           scenario->expectation_count, skipped ? EXPECT_OMISSION_REMARK : "");
    page_open_table(body, (const char *[]){ "Result", "Expected", "Found", NULL });
    g_string_append(body, rows->str);
    page_close_table(body);
    if (scenario->expectation_count > MOST_EXPECT_ROWS)
        g_string_append_printf(body, "<p>The first %d are shown.</p>\n", MOST_EXPECT_ROWS);
}

static void append_verdict(GString *body, const char *heading, const Record *record)
{
    g_autofree char *verdict = verdict_text(record);
    page_element(body, "h2", heading);
    page_element(body, "pre", verdict);
    append_expectations(body, record);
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
    append_verdict(body, "Verdict", record);
    bool is_drawn = page_charts(body, output, charts, options, error);
    replay_append(body, record);
    page_scenario(body, record->scenario_yaml);
    page_finish(output, record->name, record->description, body);
    return is_drawn;
}

static void append_figure_row(GString *body, const Metric *metric, const LabelledRun *runs, size_t count)
{
    g_autoptr(GString) cells = g_string_new(NULL);
    bool is_telling = false;
    for (size_t i = 0; i < count; i++) {
        MetricValue value = metric_measure(metric, runs[i].record);
        is_telling |= value.word || value.number > 0 || (metric_value_is_null(value) && metric->if_null);
        g_autoptr(GString) text = g_string_new(NULL);
        metric_value_append_human(text, value);
        page_element(cells, "td", text->str);
    }
    if (is_telling)
        g_string_append_printf(body, "<tr><th>%s</th>%s", metric->key, cells->str);
}

bool report_add_comparison(Output *output, const LabelledRun *runs, size_t count, ReportOptions options, GError **error)
{
    g_assert(count > 0 && count <= REPORT_MOST_RUNS);
    g_autoptr(GPtrArray) charts = chart_list_new();
    observed_add_charts(charts, options.observed, runs, count);
    timeline_add_comparison(charts, runs, count);

    g_autoptr(GString) body = g_string_new(NULL);
    page_element(body, "h2", "Side by side");
    page_open_table(body, (const char *[]){ "Figure", NULL });
    for (size_t i = 0; i < count; i++)
        page_element(body, "th", runs[i].label);
    for (const Metric *metric = metrics; metric->key; metric++)
        append_figure_row(body, metric, runs, count);
    page_close_table(body);
    bool is_drawn = page_charts(body, output, charts, options, error);
    for (size_t i = 0; i < count; i++)
        append_verdict(body, runs[i].label, runs[i].record);
    g_autofree char *title = g_strdup_printf("%zu runs compared", count);
    page_finish(output, title, "Figures that are 0 or null in every run are left out.", body);
    return is_drawn;
}
