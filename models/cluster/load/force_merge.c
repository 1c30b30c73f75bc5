#include "models/cluster/load/force_merge.h"

#include "models/cluster/policy.h"
#include "models/cluster/state/arrival.h"
#include "models/cluster/state/disk.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/shard.h"
#include "sim/util/ids.h"

/* The first shard is being rewritten. */
static GArray *queue_of(const Cluster *cluster, NodeId node)
{
    return cluster->merges->pdata[node];
}

static bool is_merging(const Cluster *cluster, NodeId node)
{
    return cluster_node(cluster, node)->merge_flow != FLOW_NONE;
}

static void start_next(Cluster *cluster, NodeId node)
{
    Node *host = cluster_node_mut(cluster, node);
    GArray *queue = queue_of(cluster, node);
    if (host->merge_flow != FLOW_NONE || queue->len == 0)
        return;
    ShardId shard = ids_at(queue, 0);
    const Copy *copy = copy_on(cluster, shard, node);
    const Channel *channels = host->channels;
    LinkId links[] = { channels[DISK_READ].link, channels[DISK_WRITE].link };
    bool still_here = copy && copy->state == COPY_SERVING;
    host->merge_bytes = still_here ? shard_live_bytes(cluster, shard) * cluster_shard(cluster, shard)->compression : 0;
    host->merge_flow = bandwidth_start_flow(cluster->bandwidth, links, 2, host->merge_bytes, FORCE_MERGE_TAG + node);
    cluster->merging_nodes++;
    disk_add_shard_bytes(cluster, node, 0);
}

void force_merge_data(Cluster *cluster, DataId data)
{
    while (cluster->merges->len < cluster->nodes->len)
        g_ptr_array_add(cluster->merges, ids_new());
    const GArray *shards = cluster_data(cluster, data)->shards;
    for (uint32_t number = 0; number < shards->len; number++) {
        ShardId shard = ids_at(shards, number);
        CopyId first = shard == ID_NONE ? ID_NONE : cluster_shard(cluster, shard)->first_copy;
        for (CopyId id = first; id != ID_NONE; id = cluster_copy(cluster, id)->next) {
            const Copy *copy = cluster_copy(cluster, id);
            if (copy->state != COPY_SERVING)
                continue;
            ids_add(queue_of(cluster, copy->node), shard);
            start_next(cluster, copy->node);
        }
    }
}

/* The new files were all there for a moment, beside the old ones. */
static void end_flow(Cluster *cluster, NodeId node, double written_bytes)
{
    cluster_node_mut(cluster, node)->merge_flow = FLOW_NONE;
    cluster->merging_nodes--;
    disk_add_shard_bytes(cluster, node, written_bytes);
    disk_add_shard_bytes(cluster, node, -written_bytes);
}

static void break_off(Cluster *cluster, NodeId node)
{
    FlowId flow = cluster_node_mut(cluster, node)->merge_flow;
    end_flow(cluster, node, merge_arrival(cluster, node).written_bytes);
    bandwidth_stop_flow(cluster->bandwidth, flow);
}

static bool is_queued(const Cluster *cluster, ShardId shard)
{
    for (CopyId id = cluster_shard(cluster, shard)->first_copy; id != ID_NONE; id = cluster_copy(cluster, id)->next) {
        NodeId node = cluster_copy(cluster, id)->node;
        if (node < cluster->merges->len && ids_contain(queue_of(cluster, node), shard))
            return true;
    }
    return false;
}

bool force_merge_is_running(const Cluster *cluster, DataId data)
{
    const GArray *shards = cluster_data(cluster, data)->shards;
    for (uint32_t number = 0; cluster->merging_nodes > 0 && number < shards->len; number++)
        if (ids_at(shards, number) != ID_NONE && is_queued(cluster, ids_at(shards, number)))
            return true;
    return false;
}

void force_merge_flow_done(Cluster *cluster, NodeId node)
{
    Node *host = cluster_node_mut(cluster, node);
    GArray *queue = queue_of(cluster, node);
    ShardId shard = ids_at(queue, 0);
    end_flow(cluster, node, host->merge_bytes);
    g_array_remove_index(queue, 0);
    if (host->merge_bytes > 0 && !is_queued(cluster, shard)) {
        shard_begin_change(cluster, shard);
        shard_resize(cluster, shard, cluster_shard(cluster, shard)->live_bytes, 0);
        shard_end_change(cluster, shard);
        for (CopyId id = cluster_shard(cluster, shard)->first_copy; id != ID_NONE; id = cluster_copy(cluster, id)->next)
            cluster_copy_mut(cluster, id)->clone_of = ID_NONE;
        if (cluster->policy_type->force_merged)
            cluster->policy_type->force_merged(cluster->policy, shard);
    }
    start_next(cluster, node);
}

static void abandon(Cluster *cluster, NodeId node)
{
    if (!is_merging(cluster, node))
        return;
    break_off(cluster, node);
    g_array_set_size(queue_of(cluster, node), 0);
    log_add(cluster, LOG_NOTICE, "the force merge on %s fails", cluster_node(cluster, node)->name);
}

static void forget(Cluster *cluster, ShardId shard)
{
    for (NodeId node = 0; cluster->merging_nodes > 0 && node < cluster->merges->len; node++) {
        GArray *shards = queue_of(cluster, node);
        if (is_merging(cluster, node) && ids_at(shards, 0) == shard)
            break_off(cluster, node);
        while (ids_contain(shards, shard))
            g_array_remove_index(shards, ids_find(shards, shard));
        start_next(cluster, node);
    }
}

const ClusterObserver force_merge_observer = {
    .node_halted = abandon,
    .shard_deleting = forget,
};
