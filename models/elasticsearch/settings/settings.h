/* The settings of Elasticsearch and OpenSearch that the model reads. Those named `model.` are our own parameters. */
#pragma once

#include "models/scenario/scenario.h"

enum {
    PROFILE_E7 = 1 << 0,
    PROFILE_OS2 = 1 << 1,
    PROFILE_OS3 = 1 << 2,
    PROFILE_E8 = 1 << 3,
    PROFILE_E9 = 1 << 4,
    PROFILE_SINCE_8 = PROFILE_E8 | PROFILE_E9,
    PROFILE_OS = PROFILE_OS2 | PROFILE_OS3,
    PROFILE_ELASTIC = PROFILE_E7 | PROFILE_SINCE_8,
    PROFILE_BEFORE_8 = PROFILE_OS | PROFILE_E7
};

#define ALLOCATION "cluster.routing.allocation."
#define INDEX_ALLOCATION "index.routing.allocation."
#define RECOVERY_RATE_KEY "indices.recovery.max_bytes_per_sec"
#define REPLAY_RATE_KEY "model.recovery.replay_rate"
#define INACTIVE_TIME_KEY "indices.memory.shard_inactive_time"
#define FLUSH_KEY "model.flush"
#define SHARD_LIMIT_KEY "cluster.max_shards_per_node"
#define TOTAL_SHARD_LIMIT_KEY ALLOCATION "total_shards_limit"
#define CREATE_BLOCK_KEY "cluster.blocks.create_index"
#define DEFAULT_REPLICAS_KEY "cluster.default_number_of_replicas"
#define ILM_POLL_KEY "indices.lifecycle.poll_interval"
#define ILM_SPARES_EMPTY_KEY "indices.lifecycle.rollover.only_if_has_documents"
#define ISM_INTERVAL_KEY "plugins.index_state_management.job_interval"
#define ISM_JITTER_KEY "plugins.index_state_management.jitter"
#define DEFAULT_DELAY_KEY ALLOCATION "unassigned.node_left.delayed_timeout"
#define SHARDS_KEY "index.number_of_shards"
#define FLOOD_BLOCK_KEY "index.blocks.read_only_allow_delete"
#define REPLICAS_KEY "index.number_of_replicas"
#define AUTO_EXPAND_KEY "index.auto_expand_replicas"
#define SEARCH_REPLICAS_KEY "index.number_of_search_replicas"
#define AUTO_EXPAND_SEARCH_KEY "index.auto_expand_search_replicas"
#define STORE_TYPE_KEY "index.store.type"
#define PARTIAL_KEY "index.store.snapshot.partial"
#define REMOTE_STORE_KEY "index.remote_store.enabled"
#define REPLICATION_KEY "index.replication.type"
#define CLUSTER_REPLICATION_KEY "cluster.indices.replication.strategy"
#define IGNORE_WATERMARKS_KEY INDEX_ALLOCATION "disk.watermark.ignore"
#define REPOSITORY_RATE_KEY "model.repository.rate"
#define RESTORE_RATE_KEY "model.repository.max_restore_bytes_per_sec"
#define REMOTE_SHARD_LIMIT_KEY "cluster.max_remote_capable_shards_per_node"
#define FROZEN_CACHE_KEY "xpack.searchable.snapshot.shared_cache.size"
#define WARM_CACHE_KEY "node.search.cache.size"
#define BANDWIDTH "node.bandwidth.recovery."
#define TIER_PREFERENCE_KEY INDEX_ALLOCATION "include._tier_preference"

enum { ALLOCATE_ALL, ALLOCATE_PRIMARIES, ALLOCATE_NEW_PRIMARIES, ALLOCATE_NONE };
enum { REBALANCE_ALL, REBALANCE_PRIMARIES, REBALANCE_REPLICAS, REBALANCE_NONE };
enum { WHEN_ALL_ACTIVE, WHEN_PRIMARIES_ACTIVE, WHEN_ALWAYS };
enum { MOVE_ANY_FIRST, MOVE_PRIMARIES_FIRST, MOVE_REPLICAS_FIRST };
enum { TYPE_BALANCED, TYPE_DESIRED };
enum { SHUTDOWN_NONE, SHUTDOWN_RESTART, SHUTDOWN_REMOVE, SHUTDOWN_REPLACE };
enum { REPLICATE_DOCUMENTS, REPLICATE_SEGMENTS };
enum { STORE_MOUNTED }; /* the other choices are ways to read a local disk */

extern const char *const allocation_enable_choices[], *const rebalance_enable_choices[], *const replication_choices[];

typedef struct {
    SettingFamily require, include, exclude;
} Filters;

typedef struct {
    double read_bytes_s, write_bytes_s, network_bytes_s;
    double read_factor, write_factor, operator_read, operator_write, operator_factor, most_overcommit;
} NodeBandwidth;

typedef struct {
    int allocator_type;
    double balance_shard, balance_index, balance_load, balance_bytes, threshold;
    bool enterprise;
    SimTime forecast_age_ns;
    double thread_bytes_s;
    bool prefer_primary, rebalance_primaries;
    double primary_buffer;
    int primary_penalty;
    int movement_strategy;
    bool move_primaries_first;
    bool starts_balanced, starts_with_failures;

    int allocation_enable, rebalance_enable, allow_rebalance;
    int concurrent_rebalance, concurrent_frozen_rebalance, concurrent_relocations;
    bool unthrottles_simulated_replicas;
    int node_recoveries, incoming_recoveries, outgoing_recoveries, initial_primaries, initial_replicas;
    bool same_host;
    int shards_per_node, primaries_per_node;
    Filters filters;
    Words awareness;
    SettingFamily forced_awareness;
    int provisioned_nodes, flat_skew;
    double skew_percent;
    bool exempt_unassigned_primaries;
    SettingFamily shutdown_types, shutdown_targets, shutdown_delays;

    int shard_limit, frozen_shard_limit, total_shard_limit, default_replicas;
    bool ignore_dot_indices, awareness_balance, create_block;

    double repository_bytes_s, restore_bytes_s, remote_data_ratio;
    ShareOrBytes cache_size;
    int remote_shard_limit, remote_shards_per_node, replication;
    bool mounts_on_restart, warm_disk_enabled;

    bool disk_enabled, disk_single_node, disk_relocations, release_create_block;
    ShareOrBytes low, high, flood;
    double headroom_bytes[3]; /* in that order */
    SimTime reroute_interval_ns, info_interval_ns;

    SimTime ilm_poll_ns;
    bool ilm_spares_empty;
    int ism_interval_minutes;
    double ism_jitter;

    SimTime default_delay_ns, check_interval_ns, check_timeout_ns;
    int check_retries;
    double recovery_bytes_s, replay_bytes_s;
    bool recovery_rate_set; /* by the user */
    NodeBandwidth bandwidth;
    SimTime start_delay_ns, local_recovery_ns, inactive_ns;
    double segment_overhead, merge_amplification;
    uint8_t marks_set; /* a bit for each watermark that the user has set */
} ClusterSettings;

typedef struct {
    int least, most; /* replicas; `most` is INT_MAX for "all" */
} AutoExpand;

typedef struct {
    int shards, replicas, priority, max_retries;
    const AutoExpand *auto_expand, *auto_expand_search;
    int search_replicas, store_type, replication, remote_shards_per_node, remote_primaries_per_node;
    bool partial, remote_store, auto_restore, ignores_watermarks;
    int allocation_enable, rebalance_enable;
    int shards_per_node, primaries_per_node;
    Filters filters;
    Words tier_preference;
    SimTime delay_ns, lease_ns;
    double flush_bytes;
    SimTime flush_age_ns; /* none unless it is above 0 */
    bool flush;
    double deletes_percent, load_override;
    const char *resize_source;
    bool snapshot_running, flood_block, write_block;
} IndexSettings;

extern const SettingTable cluster_setting_table, index_setting_table, other_cluster_settings, other_index_settings;

static inline int cluster_settings_incoming(const ClusterSettings *settings)
{
    return settings->incoming_recoveries == SETTING_UNSET ? settings->node_recoveries : settings->incoming_recoveries;
}

static inline int cluster_settings_outgoing(const ClusterSettings *settings)
{
    return settings->outgoing_recoveries == SETTING_UNSET ? settings->node_recoveries : settings->outgoing_recoveries;
}

/* Why the real system would refuse to apply `values` over `settings`, or NULL. Sets *culprit to one of the values. */
const char *cluster_settings_conflict(const ClusterSettings *settings, SettingList values,
                                      const SettingValue **culprit);
/* Keeps `marks_set` and `recovery_rate_set` up to date, once the values have been applied. */
void cluster_settings_note_marks(ClusterSettings *settings, SettingList values);
/* The most free bytes that watermark 0, 1 or 2 asks for in version 8. */
double cluster_settings_headroom(const ClusterSettings *settings, int number);
/* For System.check. */
bool elasticsearch_check_scenario(const Scenario *scenario, GError **error);
/* Its part that keeps index.auto_expand_replicas within the limits on copies. */
bool auto_expand_check(const Scenario *scenario, GError **error);
/* The value that the index is made with; NULL if the system has no such setting. */
const SettingValue *index_first_setting(const Scenario *scenario, const DataSpec *spec, const char *key);
/* What a value of index.number_of_replicas comes to: the cluster may have its own default. */
int index_replicas(const Scenario *scenario, const SettingValue *value);
/* The copies of each shard when the index is made. */
uint32_t index_first_copies(const Scenario *scenario, const DataSpec *spec);
/* As upstream reads it. The caller frees it. */
char *elasticsearch_setting_text(const SettingValue *value);
/* `_ip` and its kin. */
bool filter_is_address_key(const char *key);
/* NULL if the family has no value for that name. */
const SettingValue *family_value(SettingFamily family, const char *affix);
