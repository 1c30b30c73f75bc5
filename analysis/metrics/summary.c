#include "analysis/metrics/summary.h"

#include <string.h>

#include "analysis/metrics/metrics.h"
#include "analysis/metrics/own_values.h"
#include "sim/util/each.h"

static void put(json_t *object, const char *key, MetricValue value)
{
    json_object_set_new(object, key, metric_value_json(value));
}

/* Jansson's integers are signed. */
static json_t *seed_json(uint64_t seed)
{
    return seed <= INT64_MAX ? json_integer((json_int_t)seed) : json_sprintf("%" G_GUINT64_FORMAT, seed);
}

static json_t *tallies_json(const TallyMetric *metric, const Record *record)
{
    const GArray *tallies = tally_metric_list(metric, record);
    json_t *object = json_object();
    EACH_ITEM (tallies, const Tally, tally)
        put(object, tally->name, metric_value_of(metric->unit, tally->amount));
    return object;
}

static json_t *date_json(const Record *record, double time_s)
{
    g_autofree char *date = calendar_date(record, time_s, "%Y-%m-%dT%H:%M:%SZ");
    return json_text(date);
}

/* Of the whole cluster, if `tier` is NULL. */
static void put_watermarks(json_t *owner, const Record *record, const char *tier)
{
    json_t *times = json_member(owner, WATERMARKS_KEY, json_object);
    json_t *dates = isnan(record->start_date_s) ? NULL : json_member(owner, "watermark_dates", json_object);
    EACH_ITEM (record->watermarks, const Watermark, level) {
        MetricValue time =
            tier ? tier_watermark_measure(record, tier, level->name) : watermark_measure(record, level->name);
        put(times, level->name, time);
        if (dates)
            json_object_set_new(dates, level->name, date_json(record, time.number));
    }
}

static json_t *tiers_json(const Record *record)
{
    json_t *tiers = json_object();
    for (guint i = 0; i < record->tiers->len; i++) {
        json_t *tier = json_object();
        for (const TierMetric *metric = tier_metrics; metric->key; metric++)
            put(tier, metric->key, metric_value_of(metric->unit, metric->measure(record, i)));
        if (record->tiers->len > 1 || !isnan(record->start_date_s))
            put_watermarks(tier, record, g_array_index(record->tiers, RecordTier, i).name);
        json_object_set_new(tiers, g_array_index(record->tiers, RecordTier, i).name, tier);
    }
    return tiers;
}

static json_t *nodes_json(const Record *record)
{
    json_t *nodes = json_array();
    for (guint i = 0; i < record->nodes->len; i++) {
        json_t *node = json_object();
        put(node, "name", metric_value_of_word(g_array_index(record->nodes, RecordNode, i).name));
        for (const NodeMetric *metric = node_metrics; metric->key; metric++)
            put(node, metric->key, node_metric_measure(metric, record, i));
        json_array_append_new(nodes, node);
    }
    return nodes;
}

json_t *summary_without_nodes(const Record *record)
{
    json_t *summary = json_object();
    put(summary, "name", metric_value_of_word(record->name));
    put(summary, "system", metric_value_of_word(record->system));
    if (*record->policy)
        put(summary, "plugin", metric_value_of_word(record->policy));
    if (*record->upstream)
        put(summary, "upstream", metric_value_of_word(record->upstream));
    json_object_set_new(summary, "seed", seed_json(record->seed));
    if (!isnan(record->start_date_s))
        json_object_set_new(summary, "start_date", date_json(record, 0));
    for (const Metric *metric = metrics; metric->key; metric++)
        put(summary, metric->key, metric_measure(metric, record));
    for (const TallyMetric *metric = tally_metrics; metric->key; metric++)
        json_object_set_new(summary, metric->key, tallies_json(metric, record));
    own_values_put(summary, record);
    put_watermarks(summary, record, NULL);
    json_object_set_new(summary, TIERS_KEY, tiers_json(record));
    return summary;
}

json_t *summary_new(const Record *record)
{
    json_t *summary = summary_without_nodes(record);
    json_object_set_new(summary, "nodes", nodes_json(record));
    return summary;
}

json_t *summary_of_unstarted(const char *name, const char *system, uint64_t seed, const char *why)
{
    json_t *summary = json_object();
    put(summary, "name", metric_value_of_word(name));
    put(summary, "system", metric_value_of_word(system));
    json_object_set_new(summary, "seed", seed_json(seed));
    put(summary, "error", metric_value_of_word(why));
    for (const Metric *metric = metrics; metric->key; metric++)
        json_object_set_new(summary, metric->key, json_null());
    return summary;
}

char *summary_text(const Record *record)
{
    g_autoptr(json_t) summary = summary_new(record);
    return json_to_text(summary, true);
}

static double number_at(const json_t *object, const char *word, double if_absent)
{
    g_autofree char *lowered = g_ascii_strdown(word, -1);
    const json_t *member = json_object_get(object, lowered);
    return json_is_number(member) ? json_number_value(member) : if_absent;
}

/* Of "NAME.FIGURE", whose name may have dots of its own. */
static double node_figure(const json_t *summary, const char *rest)
{
    const char *dot = strrchr(rest, '.');
    g_autofree char *name = dot ? g_strndup(rest, (size_t)(dot - rest)) : NULL;
    EACH_ELEMENT (json_object_get(summary, "nodes"), node)
        if (dot && g_strcmp0(json_string_value(json_object_get(node, "name")), name) == 0)
            return number_at(node, dot + 1, NAN);
    return NAN;
}

static double tier_figure(const json_t *summary, const char *rest)
{
    const char *watermark = g_strrstr(rest, "." WATERMARKS_KEY "."), *dot = watermark ? watermark : strrchr(rest, '.');
    g_autofree char *name = dot ? g_strndup(rest, (size_t)(dot - rest)) : NULL;
    const json_t *tier = dot ? json_object_get(json_object_get(summary, TIERS_KEY), name) : NULL;
    if (!tier || !watermark)
        return tier ? number_at(tier, dot + 1, NAN) : NAN;
    /* An only tier leaves its watermarks to the cluster. */
    const json_t *times = json_object_get(tier, WATERMARKS_KEY);
    return number_at(times ? times : json_object_get(summary, WATERMARKS_KEY), strchr(dot + 1, '.') + 1, NAN);
}

double summary_figure(const json_t *summary, const char *key)
{
    const char *dot = strchr(key, '.');
    if (!dot)
        return number_at(summary, key, NAN);
    g_autofree char *head = g_strndup(key, (size_t)(dot - key));
    if (g_str_equal(head, "nodes"))
        return node_figure(summary, dot + 1);
    if (g_str_equal(head, TIERS_KEY))
        return tier_figure(summary, dot + 1);
    const json_t *group = json_object_get(summary, head);
    const TallyMetric *tally = tally_metrics;
    while (tally->key && !g_str_equal(tally->key, head))
        tally++;
    if (!tally->per_label)
        return number_at(group, dot + 1, group && tally->key ? tally->if_absent : NAN);
    const json_t *amount = json_object_get(group, dot + 1);
    return json_is_number(amount) ? json_number_value(amount) : tally->if_absent;
}
