#include "models/elasticsearch/settings/kinds.h"

#include "sim/util/units.h"

static bool is_on(const Scenario *scenario, const DataSpec *spec, const char *key)
{
    const SettingValue *value = index_first_setting(scenario, spec, key);
    return value && value->flag;
}

uint32_t index_first_search_replicas(const Scenario *scenario, const DataSpec *spec)
{
    const SettingValue *value = index_first_setting(scenario, spec, SEARCH_REPLICAS_KEY);
    return value ? (uint32_t)value->count : 0;
}

static bool has_search_replicas(const Scenario *scenario, const DataSpec *spec)
{
    const SettingValue *range = index_first_setting(scenario, spec, AUTO_EXPAND_SEARCH_KEY);
    return index_first_search_replicas(scenario, spec) > 0 || (range && range->custom);
}

IndexKind index_kind(const Scenario *scenario, const DataSpec *spec)
{
    IndexKind kind = { .mounted = index_first_setting(scenario, spec, STORE_TYPE_KEY)->count == STORE_MOUNTED };
    kind.remote_pool = kind.mounted && (scenario->system->profile & PROFILE_OS);
    kind.cached = kind.remote_pool || (kind.mounted && is_on(scenario, spec, PARTIAL_KEY));
    /* Search replicas exist only with a remote store. */
    kind.remote_store =
        !kind.mounted && (is_on(scenario, spec, REMOTE_STORE_KEY) || has_search_replicas(scenario, spec));
    kind.ignores_watermarks = kind.cached || is_on(scenario, spec, IGNORE_WATERMARKS_KEY);
    return kind;
}

const char *index_kind_feature(const Scenario *scenario, const DataSpec *spec)
{
    IndexKind kind = index_kind(scenario, spec);
    if (kind.mounted)
        return "a searchable snapshot (" STORE_TYPE_KEY ")";
    if (has_search_replicas(scenario, spec))
        return "search replicas (" SEARCH_REPLICAS_KEY ")";
    if (kind.remote_store)
        return "a remote store (" REMOTE_STORE_KEY ")";
    return kind.ignores_watermarks ? IGNORE_WATERMARKS_KEY : NULL;
}

static bool has_role(const NodeSpec *spec, const char *role)
{
    for (size_t i = 0; i < spec->roles.count; i++)
        if (g_str_equal(spec->roles.items[i], role))
            return true;
    return false;
}

static const SettingValue *node_setting(const Scenario *scenario, const NodeSpec *spec, const char *key)
{
    const SettingValue *own = settings_find(spec->settings, key);
    const SettingValue *value = own ? own : settings_find(scenario->cluster_settings, key);
    return value && !value->is_reset ? value : NULL;
}

static double cache_bytes(const Scenario *scenario, const NodeSpec *spec, const char *key, double usual_share)
{
    const SettingValue *value = node_setting(scenario, spec, key);
    ShareOrBytes size = value ? value->share_or_bytes : (ShareOrBytes){ true, usual_share };
    return size.is_share ? size.value * spec->disk_capacity_bytes : size.value;
}

NodeKind node_kind(const Scenario *scenario, const NodeSpec *spec)
{
    bool is_version_2 = scenario->system->profile & PROFILE_OS2;
    bool cold = has_role(spec, "data_cold"), frozen = has_role(spec, "data_frozen");
    bool ordinary = has_role(spec, "data") || has_role(spec, "data_content") || has_role(spec, "data_hot") ||
                    has_role(spec, "data_warm");
    NodeKind kind = { .warm = has_role(spec, "warm") || (is_version_2 && has_role(spec, "search")),
                      .search = !is_version_2 && has_role(spec, "search") };
    kind.warm_only = kind.warm && !ordinary;
    if (scenario->system->profile & PROFILE_OS) {
        kind.cache_bytes = kind.warm ? cache_bytes(scenario, spec, WARM_CACHE_KEY, kind.warm_only ? 0.8 : 0) : 0;
        return kind;
    }
    kind.cold_or_frozen_only = (cold || frozen) && !ordinary;
    kind.frozen_only = kind.cold_or_frozen_only && !cold;
    if (frozen || has_role(spec, "data"))
        kind.cache_bytes = cache_bytes(scenario, spec, FROZEN_CACHE_KEY, kind.frozen_only ? 0.9 : 0);
    return kind;
}

static double rate_by_memory(double memory_bytes)
{
    static const struct {
        double most_gib, rate_mib_s;
    } steps[] = { { 4, 40 }, { 8, 60 }, { 16, 90 }, { 32, 125 }, { INFINITY, 250 } };
    size_t step = 0;
    while (memory_bytes > steps[step].most_gib * GIB)
        step++;
    return steps[step].rate_mib_s * MIB;
}

/* The first that is set. */
static double factor_of(double own, double operators, double general)
{
    return !isnan(own) ? own : !isnan(operators) ? operators : general;
}

double node_recovery_rate(const Scenario *scenario, const NodeSpec *spec, const ClusterSettings *in_force)
{
    ClusterSettings own = *in_force;
    settings_apply_plain(spec->settings, &own);
    cluster_settings_note_marks(&own, spec->settings);
    double rate = own.recovery_bytes_s > 0 ? own.recovery_bytes_s : INFINITY;
    if (!own.recovery_rate_set && node_kind(scenario, spec).cold_or_frozen_only)
        rate = rate_by_memory(spec->memory_bytes);
    const NodeBandwidth *has = &own.bandwidth;
    if (!(has->network_bytes_s > 0))
        return rate;
    double read_bytes_s = fmin(has->read_bytes_s, has->network_bytes_s);
    double write_bytes_s = fmin(has->write_bytes_s, has->network_bytes_s);
    double available = fmin(read_bytes_s * factor_of(has->read_factor, has->operator_read, has->operator_factor),
                            write_bytes_s * factor_of(has->write_factor, has->operator_write, has->operator_factor));
    return fmin(own.recovery_rate_set ? rate : fmax(rate, round(available)),
                fmin(read_bytes_s, write_bytes_s) * has->most_overcommit);
}

bool node_kind_check(const Scenario *scenario, const NodeSpec *spec, GError **error)
{
    static const char *const speeds[] = { BANDWIDTH "disk.read", BANDWIDTH "disk.write", BANDWIDTH "network" };
    const SettingValue *given = NULL;
    const char *missing = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(speeds); i++) {
        const SettingValue *value = node_setting(scenario, spec, speeds[i]);
        if (value && value->number > 0)
            given = value;
        else
            missing = speeds[i];
    }
    if (given && missing)
        return source_location_fail(given->location, error, "%s needs %s too: a node has all three speeds, or none",
                                    given->key, missing);
    return true;
}

static const NodeSpec *spec_of_node(const Scenario *scenario, uint32_t node)
{
    const NodeSpec *spec = scenario->nodes;
    for (; node >= spec->naming.count; spec++)
        node -= spec->naming.count;
    return spec;
}

static bool has_search_nodes(const Scenario *scenario)
{
    for (size_t i = 0; i < scenario->node_count; i++)
        if (has_role(&scenario->nodes[i], "search"))
            return !(scenario->system->profile & PROFILE_OS2);
    return false;
}

/* The copies that a row puts on search nodes are its search replicas. */
static bool check_placement(const Scenario *scenario, const DataSpec *spec, GError **error)
{
    const uint32_t *starts = spec->placement.row_starts;
    uint32_t copies = spec->copies > 0 ? spec->copies : index_first_copies(scenario, spec);
    uint32_t search_replicas = index_first_search_replicas(scenario, spec);
    bool looks = starts && has_search_nodes(scenario);
    for (uint32_t shard = 0; starts && shard < spec->shards; shard++) {
        uint32_t placed[2] = { 0 }, length = starts[shard + 1] - starts[shard];
        for (const uint32_t *node = &spec->placement.nodes[starts[shard]];
             node < &spec->placement.nodes[starts[shard + 1]]; node++)
            if (*node != PLACEMENT_NULL)
                placed[looks && has_role(spec_of_node(scenario, *node), "search")]++;
        if (placed[1] > search_replicas)
            return source_location_fail(spec->placement.location, error,
                                        "shard %u of %s is placed on %u search nodes, but " SEARCH_REPLICAS_KEY
                                        " is %u",
                                        shard, spec->naming.name, placed[1], search_replicas);
        uint32_t needed = MAX(placed[0], length - MIN(length, search_replicas));
        if (needed > copies)
            return source_location_fail(
                spec->placement.location, error,
                "shard %u of %s is placed on %u nodes, but has only %u copies; set `copies: %u`", shard,
                spec->naming.name, needed, copies, needed);
    }
    return true;
}

bool index_kind_check(const Scenario *scenario, const DataSpec *spec, GError **error)
{
    IndexKind kind = index_kind(scenario, spec);
    if (is_on(scenario, spec, PARTIAL_KEY) && !kind.mounted)
        return source_location_fail(index_first_setting(scenario, spec, PARTIAL_KEY)->location, error,
                                    PARTIAL_KEY " needs " STORE_TYPE_KEY ": snapshot");
    if (kind.mounted && has_search_replicas(scenario, spec))
        return source_location_fail(spec->location, error, "%s is a searchable snapshot, so it has no search replicas",
                                    spec->naming.name);
    const SettingValue *type = index_first_setting(scenario, spec, REPLICATION_KEY);
    if (type && type->is_reset)
        type = settings_find(scenario->cluster_settings, CLUSTER_REPLICATION_KEY);
    if (type && type->count == REPLICATE_SEGMENTS && !kind.remote_store && !kind.mounted)
        return source_location_fail(type->location, error,
                                    "%s: SEGMENT would change the result, and is modelled only with " REMOTE_STORE_KEY,
                                    type->key);
    return check_placement(scenario, spec, error);
}
