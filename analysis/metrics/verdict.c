#include "analysis/metrics/verdict.h"

#include <inttypes.h>

#include "analysis/metrics/metrics.h"
#include "analysis/metrics/own_values.h"
#include "sim/util/each.h"

enum { TOPIC_WIDTH = 11, MOST_FINDINGS = 5, MOST_TIERS = 6 };
/* Anything less would print as 1.00. */
#define LEAST_PRINTED_SLOWDOWN 1.005

static const struct {
    const char *before_time, *after_time;
} endings[] = {
    [OUTCOME_SETTLED] = { "settled; the run ended at", "." },
    [OUTCOME_STUCK] = { "stuck at", ": a copy is missing or must leave, and nothing will move it." },
    [OUTCOME_MOVING] = { "still moving when the run ended at", "." },
    [OUTCOME_CYCLING] = { "cycling at", ": the same moves keep coming back." },
};

static void start_line(GString *text, const char *topic)
{
    g_string_append_printf(text, "\n  %-*s ", TOPIC_WIDTH, topic);
}

static bool is_shown(const Metric *metric, MetricValue value)
{
    if (!metric->topic)
        return false;
    return metric_value_is_null(value) ? metric->if_null != NULL : value.number != 0 || metric->shown_if_zero;
}

static void append_figures(GString *text, const Record *record)
{
    const char *topic = NULL;
    for (const Metric *metric = metrics; metric->key; metric++) {
        MetricValue value = metric_measure(metric, record);
        if (!is_shown(metric, value))
            continue;
        if (g_strcmp0(topic, metric->topic) == 0)
            g_string_append(text, ", ");
        else
            start_line(text, metric->topic);
        topic = metric->topic;
        if (metric_value_is_null(value)) {
            g_string_append(text, metric->if_null);
            continue;
        }
        g_string_append(text, metric->before ? metric->before : "");
        metric_value_append_human(text, value);
        g_string_append(text, metric->after ? metric->after : "");
        if (g_str_equal(metric->key, "settle_time") && record->totals.finish_s > record->totals.settle_s)
            g_string_append_printf(text, " after the last event, %s after the first",
                                   units_time(record->totals.finish_s).text);
    }
}

char *verdict_slowdown_text(double peak_slowdown, double slow_s)
{
    if (!(peak_slowdown >= LEAST_PRINTED_SLOWDOWN))
        return g_strdup("copying does not slow requests");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "requests take up to %s times as long as without copying",
                    units_number("%.2f", peak_slowdown).text);
    if (isnan(slow_s))
        g_string_append(text, ", and stay over twice as long");
    else if (slow_s > 0)
        g_string_append_printf(text, ", and over twice as long for %s", units_time(slow_s).text);
    return g_string_free(text, FALSE);
}

static void append_slowdown(GString *text, const Totals *totals)
{
    if (!(totals->peak_slowdown >= LEAST_PRINTED_SLOWDOWN))
        return;
    g_autofree char *words = verdict_slowdown_text(totals->peak_slowdown, totals->slow_s);
    start_line(text, "Clients");
    g_string_append(text, words);
}

static void append_tiers(GString *text, const Record *record)
{
    static const struct {
        const char *key, *before;
    } parts[] = {
        { "nodes", ": nodes " },
        { "peak_disk", ", peak disk " },
        { "peak_disk_io", ", peak disk load " },
        { "shard_skew", ", skew of shards " },
        { "disk_skew", ", of disk " },
        { "load_skew", ", of load " },
    };
    for (guint tier = 0; record->tiers->len > 1 && tier < MIN(record->tiers->len, MOST_TIERS); tier++) {
        const char *name = g_array_index(record->tiers, RecordTier, tier).name;
        start_line(text, tier == 0 ? "Tiers" : "");
        g_string_append(text, name);
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            MetricValue value = tier_metric_measure(tier_metric_find(parts[i].key), record, name);
            if (metric_value_is_null(value))
                continue;
            g_string_append(text, parts[i].before);
            metric_value_append_human(text, value);
        }
    }
    if (record->tiers->len > MOST_TIERS) {
        start_line(text, "");
        g_string_append_printf(text, "and %u more in the summary", record->tiers->len - MOST_TIERS);
    }
}

static void append_reached(GString *text, const Record *record, const Watermark *level)
{
    g_autofree char *date = calendar_date(record, level->first_reached_s, " (%Y-%m-%d)");
    g_string_append_printf(text, "%s (%s%s) first reached at %s%s, on %s", level->name,
                           isnan(level->share) ? units_bytes(level->free_bytes).text : units_percent(level->share).text,
                           isnan(level->share) ? " free" : "", units_time(level->first_reached_s).text,
                           date ? date : "", g_array_index(record->nodes, RecordNode, level->first_node).name);
}

static void append_tier_watermarks(GString *text, const Record *record)
{
    const char *topic = "Watermarks";
    for (uint32_t tier = 0; tier < record->tiers->len; tier++) {
        const char *name = g_array_index(record->tiers, RecordTier, tier).name;
        for (uint32_t index = 0; index < record->watermarks->len; index++) {
            const TierWatermark *its = record_tier_watermark(record, tier, index);
            if (!its || its->first_node == RECORD_NONE)
                continue;
            start_line(text, topic);
            topic = "";
            g_string_append_printf(text, "%s: ", name);
            append_reached(text, record,
                           &(Watermark){ g_array_index(record->watermarks, Watermark, index).name, its->share,
                                         its->free_bytes, its->first_reached_s, its->first_node });
        }
    }
}

static void append_watermarks(GString *text, const Record *record)
{
    if (record->tier_watermarks->len > 0) {
        append_tier_watermarks(text, record);
        return;
    }
    const char *topic = "Watermarks";
    EACH_ITEM (record->watermarks, const Watermark, level) {
        if (level->first_node == RECORD_NONE)
            continue;
        start_line(text, topic);
        topic = "";
        append_reached(text, record, level);
    }
    g_autofree char *end = calendar_date(record, record->totals.end_s, "%Y-%m-%d");
    if (*topic && end && record->watermarks->len > 0) {
        start_line(text, topic);
        g_string_append_printf(text, "none reached by %s", end);
    }
}

/* Only where the figures for the end of the run leave something out. */
static void append_risk(GString *text, const Totals *totals)
{
    if (totals->faults > 0) {
        /* With its data lost, a run may have had nothing left to recover. */
        bool has_recovered =
            totals->longest_recovery_s > 0 || (totals->longest_recovery_s == 0 && totals->lost_shards == 0);
        start_line(text, "Faults");
        g_string_append_printf(text, "%.0f; longest recovery %s, copies missing for %s in all", totals->faults,
                               has_recovered ? units_time(totals->longest_recovery_s).text : "never",
                               units_time(totals->degraded_s).text);
    }
    if (totals->shards_ever_lost > (double)totals->lost_shards) {
        start_line(text, "Data loss");
        g_string_append_printf(text, "lost shards %.0f, counting those deleted since", totals->shards_ever_lost);
    }
}

static void append_pace(GString *text, const Record *record)
{
    const Tally *limit = tally_largest(record->limits);
    start_line(text, "Bottleneck");
    if (limit)
        g_string_append_printf(text, "%s set the pace of copying for %s", limit->name, units_time(limit->amount).text);
    else
        g_string_append(text, "none");

    const Tally *hold = tally_largest(record->holds);
    if (hold) {
        start_line(text, "Held back");
        g_string_append_printf(text, "%s kept copies waiting for %s", hold->name, units_time(hold->amount).text);
    }
}

static void append_findings(GString *text, const Record *record)
{
    unsigned count = 0;
    EACH_ITEM (record->log, const LogEntry, entry) {
        if (entry->kind != LOG_FINDING || ++count > MOST_FINDINGS)
            continue;
        start_line(text, count == 1 ? "Findings" : "");
        g_string_append(text, entry->text);
    }
    if (count > MOST_FINDINGS) {
        start_line(text, "");
        g_string_append_printf(text, "and %u more in the events table", count - MOST_FINDINGS);
    }
}

static guint hash_shard(const void *move)
{
    return ((const RecordMove *)move)->data * 1000003U + ((const RecordMove *)move)->shard;
}

static gboolean is_same_shard(const void *a, const void *b)
{
    const RecordMove *one = a;
    const RecordMove *other = b;
    return one->data == other->data && one->shard == other->shard;
}

static void append_move(GString *text, const char *topic, const Record *record, const RecordMove *move)
{
    start_line(text, topic);
    g_string_append_printf(text, "%s/%u from %s to %s: %s", (const char *)record->data_names->pdata[move->data],
                           move->shard, g_array_index(record->nodes, RecordNode, move->from).name,
                           g_array_index(record->nodes, RecordNode, move->to).name, move->reason);
}

/* The latest two moves of one shard show which rules undo each other's work. */
static void append_cycle(GString *text, const Record *record)
{
    g_autoptr(GHashTable) later_moves = g_hash_table_new(hash_shard, is_same_shard);
    for (guint i = record->moves->len; i-- > 0;) {
        RecordMove *move = &g_array_index(record->moves, RecordMove, i);
        const RecordMove *later = g_hash_table_lookup(later_moves, move);
        /* One decision may move both a copy and the lead. */
        if (later && (later->kind == move->kind || g_strcmp0(later->reason, move->reason) != 0)) {
            append_move(text, "Last repeat", record, move);
            append_move(text, "", record, later);
            return;
        }
        g_hash_table_add(later_moves, move);
    }
}

static void append_own_values(GString *text, const char *topic, const GArray *values)
{
    for (guint i = 0; i < values->len; i++) {
        const OwnValue *value = &g_array_index(values, OwnValue, i);
        if (i == 0)
            start_line(text, topic);
        g_string_append_printf(text, "%s%s ", i > 0 ? ", " : "", value->name);
        metric_value_append_human(text, own_value_measure(value));
    }
}

char *verdict_text(const Record *record)
{
    GString *text = g_string_new(NULL);
    Outcome outcome = record->totals.outcome;
    const char *code = *record->upstream ? record->upstream : record->policy;
    g_string_append_printf(text, "%s (%s%s%s, seed %" PRIu64 "): %s %s%s", record->name, record->system,
                           *code ? " with " : "", code, record->seed, endings[outcome].before_time,
                           units_time(record->totals.end_s).text, endings[outcome].after_time);
    append_own_values(text, "Parameters", record->parameters);
    append_figures(text, record);
    append_own_values(text, "Own figures", record->figures);
    append_slowdown(text, &record->totals);
    append_tiers(text, record);
    append_risk(text, &record->totals);
    append_watermarks(text, record);
    append_pace(text, record);
    append_findings(text, record);
    if (outcome == OUTCOME_CYCLING)
        append_cycle(text, record);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
