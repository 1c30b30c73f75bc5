/* The rules of settings.h that span several values. */
#include "models/pd/config/settings.h"

int words_find(Words words, const char *word)
{
    for (size_t i = 0; i < words.count; i++)
        if (g_ascii_strcasecmp(words.items[i], word) == 0)
            return (int)i;
    return -1;
}

#define ELECTION_RANGE_RULE                                                                                            \
    "raft-min-election-timeout-ticks must be at least raft-election-timeout-ticks, and below "                         \
    "raft-max-election-timeout-ticks"

static bool has_election_range(const PdSettings *settings)
{
    int least = settings_least_election_ticks(settings, &settings->store);
    return least >= settings->election_ticks && least < settings_most_election_ticks(settings, &settings->store);
}

const char *pd_settings_conflict(const PdSettings *settings, SettingList values, const char **key)
{
    PdSettings after = *settings;
    settings_apply_plain(values, &after);
    *key = "replication.isolation-level";
    if (after.isolation_level && *after.isolation_level && words_find(after.location_labels, after.isolation_level) < 0)
        return "replication.isolation-level must be one of replication.location-labels";
    *key = "replication.location-labels";
    if (after.location_labels.count > MOST_LEVELS)
        return "at most 8 location labels are supported";
    const SettingValue *high = settings_find(values, "schedule.high-space-ratio");
    *key = high && !high->is_reset ? high->key : "schedule.low-space-ratio";
    if (after.low_space_ratio <= after.high_space_ratio)
        return "schedule.low-space-ratio (0.8 by default) must be above schedule.high-space-ratio (0.7)";
    *key = after.store.least_election_ticks > 0 ? "raftstore.raft-min-election-timeout-ticks"
                                                : "raftstore.raft-max-election-timeout-ticks";
    if (!has_election_range(&after))
        return ELECTION_RANGE_RULE;
    *key = "coprocessor.region-max-size";
    if (settings_max_region_bytes(&after) < after.split_bytes)
        return "coprocessor.region-max-size cannot be less than coprocessor.region-split-size";
    *key = "schedulers.balance-hot-region-scheduler.write-peer-priorities";
    if (MAX(after.hot.write_peer_priorities->first, after.hot.write_peer_priorities->second) > DIM_KEY)
        return "a written peer's load is measured only by byte and key";
    *key = "schedulers.balance-hot-region-scheduler.write-leader-priorities";
    if (MAX(after.hot.write_leader_priorities->first, after.hot.write_leader_priorities->second) == DIM_CPU)
        return "cpu is measured only for reads";
    return NULL;
}

static bool makes_node(const NodeSpec *spec, uint32_t repeats, const char *name)
{
    if (g_str_equal(spec->naming.name, name))
        return true;
    guint64 number = 0;
    size_t length = strlen(spec->naming.name);
    return spec->naming.numbered && g_str_has_prefix(name, spec->naming.name) && name[length] == '-' &&
           g_ascii_string_to_unsigned(name + length + 1, 10, spec->naming.first_number, UINT32_MAX, &number, NULL) &&
           (repeats == 0 || number - spec->naming.first_number < (guint64)spec->naming.count * repeats);
}

static bool check_evicted(const Scenario *scenario, SettingList values, GError **error)
{
    const SettingValue *value = settings_find(values, EVICTED_KEY);
    for (size_t i = 0; value && i < value->words.count; i++) {
        const char *name = value->words.items[i];
        bool known = strpbrk(name, "*?") != NULL;
        for (size_t k = 0; k < scenario->node_count; k++)
            known |= makes_node(&scenario->nodes[k], 1, name);
        for (size_t k = 0; k < scenario->event_count; k++)
            known |= scenario->events[k].kind == EVENT_ADD_NODES &&
                     makes_node(&scenario->events[k].add_nodes, scenario->events[k].times, name);
        if (!known)
            return source_location_fail(value->location, error,
                                        EVICTED_KEY ": no node is named \"%s\"; it takes names, not store ids", name);
    }
    return true;
}

/* Adds the fewest regions that the entry's shards are split into. */
static bool check_regions(const DataSpec *spec, double most_bytes, double *regions, GError **error)
{
    double shards_per_size = (double)spec->naming.count * spec->shards / (double)MAX(spec->size_bytes.count, 1);
    for (size_t i = 0; i < spec->size_bytes.count; i++)
        *regions += shards_per_size * spec->size_bytes.items[i] / most_bytes;
    return *regions <= MOST_REGIONS ||
           source_location_fail(
               spec->location, error,
               "this data is split into %.3g regions or more, and the limit is %d; lower shard_size, or raise "
               "coprocessor.region-split-size",
               *regions, MOST_REGIONS);
}

static bool check_sizes(const Scenario *scenario, GError **error)
{
    PdSettings settings = { 0 };
    settings_apply_plain(scenario->cluster_settings, &settings);
    double most_bytes = settings_max_region_bytes(&settings);
    double regions = 0;
    for (size_t i = 0; i < scenario->data_count; i++)
        if (!check_regions(&scenario->data[i], most_bytes, &regions, error))
            return false;
    /* Other data may be gone by the time of an event. */
    for (size_t i = 0; i < scenario->event_count; i++)
        if (scenario->events[i].kind == EVENT_CREATE_DATA &&
            !check_regions(&scenario->events[i].create_data.data, most_bytes, &(double){ 0 }, error))
            return false;
    return true;
}

/* A node without `host` is its own. */
static bool check_store_labels(const Scenario *scenario, const NodeSpec *node, GError **error)
{
    if (!node->holds_data || !settings_find(scenario->cluster_settings, STRICT_LABELS_KEY)->flag)
        return true;
    Words wanted = settings_find(scenario->cluster_settings, "replication.location-labels")->words;
    for (size_t i = 0; i < wanted.count; i++) {
        bool has_it = g_str_equal(wanted.items[i], "host");
        for (size_t k = 0; k < node->labels.count; k++)
            has_it |= g_str_equal(node->labels.items[k].key, wanted.items[i]) && node->labels.items[k].values.count > 0;
        if (!has_it)
            return source_location_fail(node->location, error,
                                        "%s lacks the label \"%s\", so under " STRICT_LABELS_KEY
                                        " PD would not let it join",
                                        node->naming.name, wanted.items[i]);
    }
    return true;
}

static bool check_store(const Scenario *scenario, const NodeSpec *node, GError **error)
{
    PdSettings own = { 0 };
    settings_apply_plain(scenario->cluster_settings, &own);
    settings_apply_plain(node->settings, &own);
    return has_election_range(&own)
               ? check_store_labels(scenario, node, error)
               : source_location_fail(node->location, error, "on %s, " ELECTION_RANGE_RULE, node->naming.name);
}

static bool check_event(const Scenario *scenario, const EventSpec *event, GError **error)
{
    if (event->kind == EVENT_ADD_NODES)
        return check_store(scenario, &event->add_nodes, error);
    return event->kind != EVENT_SET || check_evicted(scenario, event->set.cluster, error);
}

bool pd_check_scenario(const Scenario *scenario, GError **error)
{
    const char *key = NULL;
    const char *conflict = pd_settings_conflict(&(PdSettings){ 0 }, scenario->cluster_settings, &key);
    if (conflict)
        return source_location_fail(settings_find(scenario->cluster_settings, key)->location, error, "%s", conflict);
    for (size_t i = 0; i < scenario->node_count; i++)
        if (!check_store(scenario, &scenario->nodes[i], error))
            return false;
    for (size_t i = 0; i < scenario->event_count; i++)
        if (!check_event(scenario, &scenario->events[i], error))
            return false;
    return check_evicted(scenario, scenario->cluster_settings, error) && check_sizes(scenario, error);
}
