/* The seam between the cluster and a system's allocator or scheduler.
 *
 * The cluster tells the policy what is true the moment that it happens; the policy decides when its real counterpart
 * would notice. It sets timers on the cluster's queue, and acts through actions.h.
 */
#pragma once

#include <math.h>

#include "models/cluster/cluster.h"

/* Functions marked optional may be NULL. Those that take a `refusal` fill it in and return false to refuse. */
struct PolicyType {
    const void *profile;  /* the policy's own: what sets this system apart from its kin */
    bool orders_keys;     /* shards are key ranges, not hash buckets */
    bool reads_at_leader; /* else all serving copies share the reads */

    const char *plugin_name; /* NULL for a system's own policy */
    const GArray *figures;   /* OwnValue: those that the plug-in declares, all null. NULL without one */

    /* Optional: the levels of disk use at which the system acts, lowest first and ending with NULL, and where each is
     * on a node under the present settings: a share in use, or bytes free. A share of INFINITY: it has none. */
    const char *const *watermark_names;
    const char *high_watermark; /* the one that a healthy cluster stays under */
    ShareOrBytes (*watermark)(void *policy, uint32_t index, NodeId node);
    /* The most that the node's limiters let it send and receive of whole shards, both together; may be INFINITY. */
    double (*copy_rate)(void *policy, NodeId node);
    /* Optional: the share of the shard that a new copy, begun now, would get through those limiters. Else all of it. */
    double (*limited_share)(void *policy, ShardId shard);

    /* The scenario's nodes and data sets exist, without copies. Places the data as it is at time 0. */
    void *(*create)(Cluster *cluster);
    void (*destroy)(void *policy);

    void (*node_added)(void *policy, NodeId node);
    /* Optional: the node is about to be restarted. Returns how long it takes to shut down. */
    SimTime (*node_stopping)(void *policy, NodeId node);
    /* Its copies are idle by now, and its transfers stall until the policy ends them; after a crash it must end those
     * that the node receives. Called again if a partitioned node crashes. */
    void (*node_lost)(void *policy, NodeId node);
    /* Its copies stay idle until the policy has them serve. */
    void (*node_back)(void *policy, NodeId node);
    void (*node_relabelled)(void *policy, NodeId node);
    /* Optional: its speed or its free space has changed. */
    void (*node_changed)(void *policy, NodeId node);

    /* Optional: whether one more data set of that entry may be made. */
    bool (*may_create_data)(void *policy, const DataSpec *spec, GString *refusal);
    void (*data_created)(void *policy, DataId data);
    /* Ends the data's transfers. The cluster then deletes the copies. */
    void (*data_deleting)(void *policy, DataId data);
    /* Optional: the shard's load, or whether it takes it, is about to change. Must not change the cluster. */
    void (*load_changing)(void *policy, ShardId shard);
    /* Optional: the same for many. With it, shards that are alike take a step of load together. */
    void (*loads_changing)(void *policy, const ShardId *shards, uint32_t count);
    /* Optional: a force merge has rewritten the shard. Must not change the cluster. */
    void (*force_merged)(void *policy, ShardId shard);

    /* With `remove`, the policy calls node_remove once the node is empty. */
    bool (*drain)(void *policy, NodeId node, bool remove, GString *refusal);
    bool (*move)(void *policy, ShardId shard, NodeId from, NodeId to, GString *refusal);
    bool (*set_cluster)(void *policy, SettingList values, GString *refusal);
    /* Optional, both or neither: whether a running node can take these values, and that its `settings` have them. */
    bool (*may_set_node)(SettingList values);
    void (*node_reconfigured)(void *policy, NodeId node);
    /* Takes these values, of the settings that are a pace, as if it had been created with them. Time has not begun. A
     * system without such settings needs none. */
    void (*adopt_pace)(void *policy, SettingList values);
    /* Optional: judges one request for all of these DataIds, before any is changed. */
    bool (*may_set_data)(void *policy, const GArray *data, SettingList values, GString *refusal);
    void (*set_data)(void *policy, DataId data, SettingList values);

    /* Optional, for lifecycles: whether every copy has started, and is where these ARRIVAL_ rules want it. */
    bool (*has_arrived)(void *policy, DataId data, unsigned rules);
    /* Optional: whether a snapshot with these settings has a tier to be mounted on. Also asked before time 0. */
    bool (*may_mount)(const Cluster *cluster, SettingList settings);
    /* Optional: the node on which a shrink gathers a copy of each shard, or ID_NONE with a refusal. */
    NodeId (*gathering_node)(void *policy, DataId data, GString *refusal);

    void (*stage_done)(void *policy, TransferId transfer);
    /* The receiver's disk is full. The policy must end or restart the transfer. */
    void (*transfer_failed)(void *policy, TransferId transfer);

    /* Optional: all changes steadily until `next_ns`. Lets a periodic task set a timer for the one tick that matters.
     */
    void (*look_ahead)(void *policy, SimTime next_ns);
    /* Whether a timer is pending that could start a move with shards at their present sizes. */
    bool (*will_act)(void *policy);
    /* Optional, asked once no copy is missing: whether a restored one has yet to take its place in a quorum. */
    bool (*is_finishing_repair)(void *policy);
    /* Optional, asked of a shard without a leader: whether the majority of its voters is gone for good. */
    bool (*has_lost_quorum)(void *policy, ShardId shard);
    /* Asked when nothing will move: whether a copy is missing or must leave, and a sentence on why it stays so. */
    bool (*is_stuck)(void *policy, GString *why);
    /* Optional, asked of a shard that lacks a copy: whether the rules on where copies may lie keep it off every node,
     * whatever the room on the nodes. */
    bool (*is_barred)(void *policy, ShardId shard);
    /* Optional: adds the labels by which it keeps a shard's copies apart. The texts are the scenario's. */
    void (*list_aware_labels)(void *policy, GPtrArray *labels);
    /* Optional: adds findings at the end of the run. */
    void (*conclude)(void *policy);
    /* Optional: see explanation.h. */
    const struct Explainer *explainer;
    /* Optional: see advisor.h. */
    const struct Advisor *advisor;
};

/* The bytes in use past which the node's disk is too full; may be INFINITY. */
static inline double policy_full_bytes(const Cluster *cluster, NodeId node)
{
    const PolicyType *type = cluster->policy_type;
    const NodeSpec *spec = cluster_node(cluster, node)->spec;
    if (!type->high_watermark || !spec->holds_data)
        return INFINITY;
    uint32_t index = 0;
    while (!g_str_equal(type->watermark_names[index], type->high_watermark))
        index++;
    ShareOrBytes level = type->watermark(cluster->policy, index, node);
    return level.is_share ? level.value * spec->disk_capacity_bytes : spec->disk_capacity_bytes - level.value;
}

static inline bool policy_may_create(const Cluster *cluster, const DataSpec *spec, GString *refusal)
{
    const PolicyType *type = cluster->policy_type;
    return !type->may_create_data || type->may_create_data(cluster->policy, spec, refusal);
}

static inline bool policy_may_set(const Cluster *cluster, const GArray *data, SettingList values, GString *refusal)
{
    const PolicyType *type = cluster->policy_type;
    return !type->may_set_data || data->len == 0 || type->may_set_data(cluster->policy, data, values, refusal);
}
