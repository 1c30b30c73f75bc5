/* The rules of settings.h that span several values. */
#include <inttypes.h>

#include "models/elasticsearch/settings/kinds.h"
#include "sim/util/units.h"

enum { MOST_INDEX_NODE_PAIRS = 2000000000 };

const SettingValue *family_value(SettingFamily family, const char *affix)
{
    for (size_t i = 0; i < family.count; i++)
        if (g_str_equal(family.items[i]->affix, affix))
            return family.items[i];
    return NULL;
}

void cluster_settings_note_marks(ClusterSettings *settings, SettingList values)
{
    static const char *const keys[] = { ALLOCATION "disk.watermark.low", ALLOCATION "disk.watermark.high",
                                        ALLOCATION "disk.watermark.flood_stage" };
    for (unsigned i = 0; i < G_N_ELEMENTS(keys); i++) {
        const SettingValue *value = settings_find(values, keys[i]);
        if (value)
            settings->marks_set =
                (uint8_t)(value->is_reset ? settings->marks_set & ~(1U << i) : settings->marks_set | 1U << i);
    }
    const SettingValue *rate = settings_find(values, RECOVERY_RATE_KEY);
    settings->recovery_rate_set = rate ? !rate->is_reset : settings->recovery_rate_set;
}

double cluster_settings_headroom(const ClusterSettings *settings, int number)
{
    static const double defaults[] = { 200 * GIB, 150 * GIB, 100 * GIB };
    if (!isnan(settings->headroom_bytes[number]))
        return settings->headroom_bytes[number] < 0 ? INFINITY : settings->headroom_bytes[number];
    return settings->marks_set & 1U << number ? INFINITY : defaults[number];
}

static const char *watermark_conflict(const ClusterSettings *settings)
{
    ShareOrBytes low = settings->low;
    ShareOrBytes high = settings->high;
    ShareOrBytes flood = settings->flood;
    if (low.is_share != high.is_share || high.is_share != flood.is_share)
        return "the low, high and flood_stage watermarks must be all percentages or all bytes; set all three";
    if (low.is_share && (low.value > high.value || high.value > flood.value))
        return "the watermarks must rise from low to high to flood_stage (the defaults are 85%, 90% and 95%)";
    if (!low.is_share && (low.value < high.value || high.value < flood.value))
        return "watermarks in bytes are free space, so they must fall from low to high to flood_stage";
    const double *headroom = settings->headroom_bytes;
    if (!low.is_share && (headroom[0] > 0 || headroom[1] > 0 || headroom[2] > 0))
        return "a max_headroom needs watermarks that are percentages";
    for (int number = 1; number <= 2; number++)
        if (cluster_settings_headroom(settings, number - 1) < cluster_settings_headroom(settings, number))
            return "the max_headroom values must fall from low to high to flood_stage (the defaults are 200gb, 150gb "
                   "and 100gb), and a watermark that is set has none; set the watermarks below it too, or its "
                   "max_headroom";
    return NULL;
}

/* The last value under `prefix` that the user wrote, or the last of all. */
static const SettingValue *last_under(SettingList values, const char *prefix)
{
    for (size_t i = values.count; i-- > 0;)
        if (g_str_has_prefix(values.items[i].key, prefix))
            return &values.items[i];
    return &values.items[values.count - 1];
}

const char *cluster_settings_conflict(const ClusterSettings *settings, SettingList values, const SettingValue **culprit)
{
    ClusterSettings after = *settings;
    settings_apply_plain(values, &after);
    cluster_settings_note_marks(&after, values);
    *culprit = settings_find(values, ALLOCATION "disk.watermark.enable_for_single_data_node");
    if (*culprit && (*culprit)->row->profiles == PROFILE_E8 && !after.disk_single_node)
        return "Elasticsearch 8 does not let enable_for_single_data_node be false";
    if (after.balance_shard + after.balance_index + after.balance_load + after.balance_bytes <= 0) {
        *culprit = last_under(values, ALLOCATION "balance.");
        return "balance.shard and balance.index cannot both be 0";
    }
    if (after.total_shard_limit >= 0 && after.total_shard_limit < after.shard_limit &&
        (*culprit = settings_find(values, TOTAL_SHARD_LIMIT_KEY)))
        return "total_shards_limit cannot be less than " SHARD_LIMIT_KEY;
    if (after.total_shard_limit > 0 && after.total_shard_limit < after.shard_limit) {
        *culprit = last_under(values, SHARD_LIMIT_KEY);
        return SHARD_LIMIT_KEY " cannot be more than total_shards_limit";
    }
    *culprit = last_under(values, ALLOCATION "disk.watermark.");
    return watermark_conflict(&after);
}

const SettingValue *index_first_setting(const Scenario *scenario, const DataSpec *spec, const char *key)
{
    const SettingValue *own = settings_find(spec->settings, key);
    return own ? own : settings_find(scenario->data_settings, key);
}

int index_replicas(const Scenario *scenario, const SettingValue *value)
{
    const SettingValue *usual =
        value->is_reset ? settings_find(scenario->cluster_settings, DEFAULT_REPLICAS_KEY) : NULL;
    return (usual ? usual : value)->count;
}

uint32_t index_first_copies(const Scenario *scenario, const DataSpec *spec)
{
    if (spec->copies > 0 && !settings_find(spec->settings, REPLICAS_KEY))
        return spec->copies;
    const SettingValue *replicas = index_first_setting(scenario, spec, REPLICAS_KEY);
    /* Elasticsearch mounts an index without replicas, unless it is asked for some. */
    if (!settings_find(spec->settings, REPLICAS_KEY) && (scenario->system->profile & PROFILE_ELASTIC) &&
        index_first_setting(scenario, spec, STORE_TYPE_KEY)->count == STORE_MOUNTED)
        return 1;
    return 1 + (uint32_t)index_replicas(scenario, replicas);
}

bool filter_is_address_key(const char *key)
{
    return g_str_equal(key, "_ip") || g_str_equal(key, "_host_ip") || g_str_equal(key, "_publish_ip");
}

static bool check_addresses(SettingList values, GError **error)
{
    for (size_t i = 0; i < values.count; i++) {
        const SettingValue *value = &values.items[i];
        if (!value->affix || value->is_reset || !g_str_has_suffix(value->row->key, ".*") ||
            value->row->kind != SETTING_WORDS || !filter_is_address_key(value->affix))
            continue;
        for (size_t k = 0; k < value->words.count; k++)
            if (!strchr(value->words.items[k], '*') && !g_hostname_is_ip_address(value->words.items[k]))
                return source_location_fail(value->location, error,
                                            "%s: \"%s\" is not an IP address; names go in _name or _host", value->key,
                                            value->words.items[k]);
    }
    return true;
}

static bool check_index(const Scenario *scenario, const DataSpec *spec, GError **error)
{
    uint32_t copies = spec->copies > 0 ? spec->copies : index_first_copies(scenario, spec);
    const SettingValue *replicas = settings_find(spec->settings, REPLICAS_KEY);
    if (replicas && 1 + (uint32_t)index_replicas(scenario, replicas) != copies)
        return source_location_fail(
            replicas->location, error,
            "index.number_of_replicas is %d, but `copies`, which counts the primary too, is %u; keep one",
            index_replicas(scenario, replicas), copies);
    const SettingValue *shards = index_first_setting(scenario, spec, SHARDS_KEY);
    if (shards->count != 1 && spec->shards == 1)
        return source_location_fail(shards->location, error,
                                    SHARDS_KEY
                                    " is no default for all data, so %s would have 1 shard; write it as each data "
                                    "set's `shards`",
                                    spec->naming.name);
    if (!index_kind_check(scenario, spec, error))
        return false;
    for (size_t i = 0; spec->lifecycle && i < spec->lifecycle->policy->step_count; i++)
        if (!check_addresses(spec->lifecycle->policy->steps[i].settings, error))
            return false;
    return check_addresses(spec->settings, error);
}

/* The allocator weighs every node for each index. */
static bool check_size(const Scenario *scenario, GError **error)
{
    uint64_t nodes = 0;
    uint64_t indices = 0;
    for (size_t i = 0; i < scenario->node_count; i++)
        nodes += scenario->nodes[i].naming.count;
    for (size_t i = 0; i < scenario->data_count; i++) {
        indices += scenario->data[i].naming.count;
        if (indices * nodes > MOST_INDEX_NODE_PAIRS)
            return source_location_fail(
                scenario->data[i].location, error,
                "%" PRIu64 " indices on %" PRIu64
                " nodes are too many: indices times nodes may be at most %d; use fewer indices, with more shards each",
                indices, nodes, MOST_INDEX_NODE_PAIRS);
    }
    return true;
}

static bool check_event(const Scenario *scenario, const EventSpec *event, GError **error)
{
    if (event->kind == EVENT_SET)
        return check_addresses(event->set.cluster, error) && check_addresses(event->set.data, error);
    if (event->kind == EVENT_ADD_NODES)
        return node_kind_check(scenario, &event->add_nodes, error);
    return event->kind != EVENT_CREATE_DATA || check_index(scenario, &event->create_data.data, error);
}

bool elasticsearch_check_scenario(const Scenario *scenario, GError **error)
{
    const SettingValue *culprit = NULL;
    const char *conflict = cluster_settings_conflict(&(ClusterSettings){ 0 }, scenario->cluster_settings, &culprit);
    if (conflict)
        return source_location_fail(culprit->location, error, "%s", conflict);
    for (size_t i = 0; i < scenario->node_count; i++)
        if (!node_kind_check(scenario, &scenario->nodes[i], error))
            return false;
    for (size_t i = 0; i < scenario->data_count; i++)
        if (!check_index(scenario, &scenario->data[i], error))
            return false;
    for (size_t i = 0; i < scenario->event_count; i++)
        if (!check_event(scenario, &scenario->events[i], error))
            return false;
    return check_size(scenario, error) && auto_expand_check(scenario, error) &&
           check_addresses(scenario->cluster_settings, error) && check_addresses(scenario->data_settings, error);
}
