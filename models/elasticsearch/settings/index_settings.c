#include "models/elasticsearch/settings/settings.h"

#define FIELD(type, name) .kind = SETTING_##type, .offset = offsetof(IndexSettings, name)

static bool parse_replica_bound(const char *text, int *bound)
{
    guint64 number = 0;
    bool valid = g_ascii_string_to_unsigned(text, 10, 0, INT_MAX, &number, NULL);
    *bound = (int)number;
    return valid;
}

static bool parse_auto_expand(const Tree *value, Arena *arena, const void **parsed, GError **error)
{
    const char *text = value->kind == TREE_TEXT ? value->text : "";
    *parsed = NULL;
    if (g_ascii_strcasecmp(text, "false") == 0)
        return true;
    g_auto(GStrv) ends = g_strsplit(text, "-", 0);
    AutoExpand *range = arena_alloc(arena, 1, sizeof *range);
    range->most = INT_MAX;
    if (g_strv_length(ends) != 2 || !parse_replica_bound(g_strstrip(ends[0]), &range->least) ||
        (g_ascii_strcasecmp(g_strstrip(ends[1]), "all") != 0 && !parse_replica_bound(ends[1], &range->most)) ||
        range->least > range->most)
        return source_location_fail(value->location, error,
                                    AUTO_EXPAND_KEY " is false or a range, such as 0-2 or 0-all");
    if (range->least >= SCENARIO_MAX_COPIES)
        return source_location_fail(value->location, error,
                                    AUTO_EXPAND_KEY " asks for at least %d replicas; the limit is %d", range->least,
                                    SCENARIO_MAX_COPIES - 1);
    *parsed = range;
    return true;
}

#define LOCAL_STORES "fs", "hybridfs", "mmapfs", "niofs", "simplefs", NULL
static const char *const elastic_stores[] = { [STORE_MOUNTED] = "snapshot", LOCAL_STORES };
static const char *const opensearch_stores[] = { [STORE_MOUNTED] = "remote_snapshot", LOCAL_STORES };

/* clang-format off */
static const Setting rows[] = {
    { SHARDS_KEY, FIELD(COUNT, shards), "1", .least = 1, .most = SCENARIO_MAX_SHARDS, .fixed = true,
      .help = "In a data set's own settings, the same as its `shards`." },
    { REPLICAS_KEY, FIELD(COUNT, replicas), "1", .most = SCENARIO_MAX_COPIES - 1,
      .help = "Replicas of each shard. When the index is made, its `copies` comes first." },
    { AUTO_EXPAND_KEY, FIELD(CUSTOM, auto_expand), "false", .parse = parse_auto_expand,
      .help = "Follow the number of nodes that pass the filters, within a range such as 0-all." },
    { SEARCH_REPLICAS_KEY, FIELD(COUNT, search_replicas), "0", .most = SCENARIO_MAX_COPIES - 1, .profiles = PROFILE_OS3,
      .help = "Copies of each shard on search nodes, on top of its `copies`. They imply a remote store." },
    { AUTO_EXPAND_SEARCH_KEY, FIELD(CUSTOM, auto_expand_search), "false", .parse = parse_auto_expand, .profiles = PROFILE_OS3,
      .help = "Follow the number of search nodes that pass the filters, within a range such as 0-all." },
    { STORE_TYPE_KEY, FIELD(CHOICE, store_type), "fs", .choices = elastic_stores, .fixed = true, .profiles = PROFILE_ELASTIC,
      .help = "With `snapshot`, the index is mounted from the repository." },
    { STORE_TYPE_KEY, FIELD(CHOICE, store_type), "fs", .choices = opensearch_stores, .fixed = true, .profiles = PROFILE_OS,
      .help = "With `remote_snapshot`, the index is mounted from the repository, on warm nodes." },
    { PARTIAL_KEY, FIELD(BOOL, partial), "false", .fixed = true, .profiles = PROFILE_ELASTIC,
      .help = "The mounted index is of the frozen tier: its copies share their node's cache." },
    { IGNORE_WATERMARKS_KEY, FIELD(BOOL, ignores_watermarks), "false", .fixed = true, .profiles = PROFILE_ELASTIC,
      .help = "The index always passes the disk decider, and weighs no bytes. A partially mounted one always does." },
    { REMOTE_STORE_KEY, FIELD(BOOL, remote_store), "false", .fixed = true, .profiles = PROFILE_OS,
      .help = "Copies recover from the repository, and no shard is ever lost." },
    { "index.remote_store.auto_restore.enabled", FIELD(BOOL, auto_restore), "false", .profiles = PROFILE_OS3, .since_minor = 9,
      .help = "Restore a primary that no node has from the remote store." },
    { REPLICATION_KEY, FIELD(CHOICE, replication), "document", .choices = replication_choices, .fixed = true,
      .profiles = PROFILE_OS, .help = "`segment` is modelled only with a remote store, which implies it." },
    { "index.priority", FIELD(COUNT, priority), "1", .help = "Higher is recovered first; among equals, the newer index." },
    { "index.unassigned.node_left.delayed_timeout", FIELD(TIME, delay_ns), .profiles = PROFILE_OS3,
      .help = "How long the replicas of a lost node wait for its return. If not set: 1m, or from 3.8 the cluster's value." },
    { "index.unassigned.node_left.delayed_timeout", FIELD(TIME, delay_ns), "1m", .profiles = PROFILE_OS2 | PROFILE_ELASTIC,
      .help = "How long the replicas of a lost node wait for its return." },
    { "index.allocation.max_retries", FIELD(COUNT, max_retries), "5",
      .help = "Failed recoveries after which a copy is given up." },
    { "index.soft_deletes.retention_lease.period", FIELD(TIME, lease_ns), "12h",
      .help = "How long a primary keeps the writes that an absent copy missed." },
    { "index.translog.flush_threshold_size", FIELD(BYTES, flush_bytes), "512mb", .least = 56, .profiles = PROFILE_BEFORE_8,
      .help = "A shard flushes once it has taken this many bytes of writes." },
    { "index.translog.flush_threshold_size", FIELD(BYTES, flush_bytes), "10gb", .least = 56, .profiles = PROFILE_SINCE_8,
      .help = "A shard flushes once it has taken this many bytes of writes, or 1% of its primary's disk if that is less." },
    { "index.translog.flush_threshold_age", FIELD(TIME, flush_age_ns), "1m", .least = 1, .most = 3600,
      .profiles = PROFILE_SINCE_8, .help = "A write flushes a shard whose last flush is this old." },
    { "index.periodic_flush_interval", FIELD(TIME, flush_age_ns), "-1", .least = -1, .profiles = PROFILE_OS3,
      .help = "A shard flushes this often; -1 for never." },
    { FLUSH_KEY, FIELD(BOOL, flush), "false",
      .help = "Stands for the flush API: each event that sets it flushes the index. Set from the start, it says that the index was flushed at time 0." },
    { INDEX_ALLOCATION "enable", FIELD(CHOICE, allocation_enable), .choices = allocation_enable_choices,
      .help = "Replaces the cluster's value for this index." },
    { "index.routing.rebalance.enable", FIELD(CHOICE, rebalance_enable), .choices = rebalance_enable_choices,
      .help = "Replaces the cluster's value for this index." },
    { INDEX_ALLOCATION "total_shards_per_node", FIELD(COUNT, shards_per_node), "-1", .least = -1,
      .help = "The most copies of this index on a node; -1 for no limit." },
    { INDEX_ALLOCATION "total_primary_shards_per_node", FIELD(COUNT, primaries_per_node), "-1", .least = -1,
      .profiles = PROFILE_OS3, .help = "The most primaries of this index on a node; -1 for no limit." },
    { INDEX_ALLOCATION "total_remote_capable_shards_per_node", FIELD(COUNT, remote_shards_per_node), "-1", .least = -1,
      .profiles = PROFILE_OS3, .help = "The most copies of this searchable snapshot on a warm node; -1 for no limit." },
    { INDEX_ALLOCATION "total_remote_capable_primary_shards_per_node", FIELD(COUNT, remote_primaries_per_node), "-1",
      .least = -1, .profiles = PROFILE_OS3, .help = "The same for its primaries." },
    { TIER_PREFERENCE_KEY, FIELD(WORDS, tier_preference), .profiles = PROFILE_ELASTIC,
      .help = "The first of these roles that some node has. If not set: data_hot for data that rolls over, "
              "data_frozen or data_cold,data_warm,data_hot for a mounted index, "
              "else data_content." },
    { INDEX_ALLOCATION "require.*", FIELD(WORDS, filters.require), .help = "Nodes must match all of these values." },
    { INDEX_ALLOCATION "include.*", FIELD(WORDS, filters.include), .help = "Nodes must match one of these values." },
    { INDEX_ALLOCATION "exclude.*", FIELD(WORDS, filters.exclude), .help = "Nodes must match none of these values." },
    { "index.merge.policy.deletes_pct_allowed", FIELD(NUMBER, deletes_percent), "20", .least = 5, .most = 50,
      .profiles = PROFILE_OS | PROFILE_SINCE_8,
      .help = "The percentage of a shard that may be waste before merges reclaim it." },
    { "index.merge.policy.deletes_pct_allowed", FIELD(NUMBER, deletes_percent), "33", .least = 20, .most = 50,
      .profiles = PROFILE_E7, .help = "The percentage of a shard that may be waste before merges reclaim it." },
    { "index.override_write_load_forecast", FIELD(NUMBER, load_override), .profiles = PROFILE_SINCE_8,
      .help = "Busy indexing threads for each copy, in place of the forecast." },
    { "index.resize.source.name", FIELD(TEXT, resize_source), .fixed = true,
      .help = "Makes the index a split or clone of that one: its primaries start beside the source's." },
    { "index.blocks.write", FIELD(BOOL, write_block), "false", .help = "Turn all writes away." },
    { FLOOD_BLOCK_KEY, FIELD(BOOL, flood_block), "false",
      .help = "The flood stage's block on writes. It is lifted once the index's nodes are under the high watermark." },
    { "model.snapshot_in_progress", FIELD(BOOL, snapshot_running), "false",
      .help = "Stands for a running snapshot, which keeps the primaries where they are." },
};
/* clang-format on */

const SettingTable index_setting_table = { rows, G_N_ELEMENTS(rows), &other_index_settings };
