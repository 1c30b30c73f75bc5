#include "tests/support/claims.h"

#include "analysis/metrics/metrics.h"

static MetricValue measure(const Record *record, const char *key)
{
    g_auto(GStrv) parts = g_strsplit(key, ".", 2);
    if (parts[1] && g_str_equal(parts[0], WATERMARKS_KEY))
        return watermark_measure(record, parts[1]);
    if (parts[1] && g_str_equal(parts[0], TIERS_KEY)) {
        g_auto(GStrv) rest = g_strsplit(parts[1], ".", 2);
        if (g_str_has_prefix(rest[1], WATERMARKS_KEY "."))
            return tier_watermark_measure(record, rest[0], strchr(rest[1], '.') + 1);
        return tier_metric_measure(tier_metric_find(rest[1]), record, rest[0]);
    }
    for (const TallyMetric *metric = tally_metrics; parts[1] && metric->key; metric++)
        if (g_str_equal(metric->key, parts[0]))
            return tally_metric_measure(metric, record, parts[1]);
    for (const NodeMetric *metric = node_metrics; parts[1] && metric->key; metric++)
        if (g_str_equal(metric->key, parts[1]))
            return node_metric_measure(metric, record, node_number(record, parts[0]));
    cr_assert_not_null(metric_find(key), "no figure is named %s", key);
    return metric_measure(metric_find(key), record);
}

static bool agrees(MetricValue found, const char *text)
{
    if (metric_value_is_null(found) || found.word)
        return g_str_equal(text, found.word ? found.word : "null");
    MetricValue claimed = { 0 };
    return metric_value_parse(found.unit == UNIT_FLAG ? UNIT_COUNT : found.unit, text, &claimed, NULL) &&
           fabs(found.number - claimed.number) <= 1e-6 * claimed.number;
}

void expect_claims(const Record *record, const char *claims)
{
    g_auto(GStrv) list = g_strsplit(claims, " ", 0);
    for (char **claim = list; *claim; claim++) {
        g_auto(GStrv) sides = g_strsplit(*claim, "=", 2);
        MetricValue found = measure(record, sides[0]);
        g_autoptr(GString) text = g_string_new(NULL);
        metric_value_append_plain(text, found);
        cr_expect(agrees(found, sides[1]), "%s, but it is \"%s\" (of: %s)", *claim, text->str, claims);
    }
}

void expect_run_with(const char *yaml, const char *override, const char *claims)
{
    g_autoptr(Scenario) scenario = scenario_from(yaml, (const char *[]){ override, NULL });
    g_autoptr(Record) record = simulate_scenario(scenario, 1);
    expect_claims(record, claims);
}

void expect_run(const char *yaml, const char *claims)
{
    expect_run_with(yaml, NULL, claims);
}

void expect_marks_at(const Record *record, const char *part, const char *times)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (uint32_t i = 0; i < record->log->len; i++) {
        const LogEntry *mark = &g_array_index(record->log, LogEntry, i);
        if (strstr(mark->text, part))
            g_string_append_printf(found, "%s%g", found->len > 0 ? " " : "", mark->time_s);
    }
    cr_expect_str_eq(found->str, times, "\"%s\" comes at \"%s\", not at \"%s\"", part, found->str, times);
}

void expect_fault(char *fault, const char *part)
{
    cr_expect(fault && strstr(fault, part), "\"%s\" lacks \"%s\"", fault ? fault : "", part);
    g_free(fault);
}
