#include "models/cluster/state/full_disk.h"

#include "models/cluster/observers.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/arrival.h"
#include "models/cluster/state/channels.h"
#include "models/cluster/state/disk.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/shard.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

/* Covers the rounding of a crossing time to whole nanoseconds. */
#define SLACK_BYTES 16.0

static bool stops_writes(const Cluster *cluster, NodeId id)
{
    const Node *node = cluster_node(cluster, id);
    return node->serving > 0 && disk_free(cluster, id) <= node->reserve_bytes + SLACK_BYTES;
}

static void set_full(Cluster *cluster, NodeId id, bool full)
{
    Node *node = cluster_node_mut(cluster, id);
    node->disk_full = full;
    cluster->write_blocks = full ? cluster->write_blocks + 1 : cluster->write_blocks - 1;
    if (full)
        log_add(cluster, LOG_NOTICE, "the disk of %s is full: writes to its shards stop", node->name);
    for (uint32_t i = 0; i < node->copies->len; i++)
        shard_refresh(cluster, cluster_copy(cluster, ids_at(node->copies, i))->shard);
}

static void fail_arrivals(Cluster *cluster, NodeId id)
{
    g_autoptr(GArray) incoming = g_array_copy(cluster_node(cluster, id)->incoming);
    CLUSTER_NOTIFY(node_halted, cluster, id);
    for (uint32_t i = 0; i < incoming->len; i++) {
        TransferId transfer = ids_at(incoming, i);
        /* Ending one transfer may end others. */
        if (ids_contain(cluster_node(cluster, id)->incoming, transfer) &&
            transfer_arrival(cluster, transfer).awaited_bytes > 0)
            cluster->policy_type->transfer_failed(cluster->policy, transfer);
    }
}

static bool overflows(double free_bytes, Arrival arrival)
{
    return free_bytes <= SLACK_BYTES && arrival.awaited_bytes > SLACK_BYTES;
}

static void check_disk(void *context, uint32_t id)
{
    Cluster *cluster = context;
    if (overflows(disk_free(cluster, id), node_arrival(cluster, id)))
        fail_arrivals(cluster, id);
    if (stops_writes(cluster, id) != cluster_node(cluster, id)->disk_full)
        set_full(cluster, id, !cluster_node(cluster, id)->disk_full);
    channels_touch(cluster, id);
}

static double seconds_until_full(Cluster *cluster, NodeId id, double free_bytes, Arrival arrival)
{
    const Node *node = cluster_node(cluster, id);
    if (stops_writes(cluster, id) != node->disk_full || overflows(free_bytes, arrival))
        return 0;
    double room = free_bytes > node->reserve_bytes + SLACK_BYTES ? free_bytes - node->reserve_bytes : free_bytes;
    if (room <= SLACK_BYTES)
        return INFINITY;
    /* While all that is on its way fits, the earliest moment does not depend on how fast it comes. */
    if (room - arrival.awaited_bytes > SLACK_BYTES)
        return node->growth_bytes_s > 0 ? (room - arrival.awaited_bytes) / node->growth_bytes_s : INFINITY;
    ids_add(cluster->nearly_full_nodes, id);
    double rate = node->growth_bytes_s + arrival.rate_bytes_s;
    return rate > 0 ? room / rate : INFINITY;
}

/* A copy takes its shard's full size when it starts to serve, and nothing refuses the part that no transfer stored. */
static void note_overfill(Cluster *cluster, const Node *node)
{
    double excess = node->other_bytes + disk_shard_bytes(cluster, node) - node->spec->disk_capacity_bytes;
    if (excess > MIB && log_first_caveat(cluster, CAVEAT_OVERFILL))
        log_add(cluster, LOG_FINDING,
                "At %s, a copy started on %s with %s more than the disk holds. A real one would have failed; "
                "here the disk counts as full.",
                units_time(sim_seconds(cluster_now(cluster))).text, node->name, units_bytes(excess).text);
}

static void disk_watch(Cluster *cluster, NodeId id)
{
    note_overfill(cluster, cluster_node(cluster, id));
    Arrival arrival = node_arrival(cluster, id);
    double used_bytes = disk_used(cluster, id);
    double free_bytes = cluster_node(cluster, id)->spec->disk_capacity_bytes - used_bytes;
    if (cluster->begun)
        CLUSTER_NOTIFY(disk_changed, cluster, id, used_bytes, arrival.awaited_bytes);
    SimTime at_ns = sim_after_seconds(cluster_now(cluster), seconds_until_full(cluster, id, free_bytes, arrival));
    queue_reschedule(cluster->queue, &cluster_node_mut(cluster, id)->disk_timer, at_ns, check_disk, cluster, id);
}

void full_disks_flush_and_watch(Cluster *cluster)
{
    channels_flush(cluster);
    /* When a nearly full disk fills depends on the rates of its transfers, which any solve may change. */
    for (uint32_t i = 0; i < cluster->nearly_full_nodes->len; i++)
        channels_touch(cluster, ids_at(cluster->nearly_full_nodes, i));
    cluster->nearly_full_nodes->len = 0;
    for (uint32_t i = 0; i < cluster->dirty_nodes->len; i++) {
        NodeId id = ids_at(cluster->dirty_nodes, i);
        cluster_node_mut(cluster, id)->dirty = false;
        disk_watch(cluster, id);
        CLUSTER_NOTIFY(node_touched, cluster, id);
    }
    cluster->dirty_nodes->len = 0;
}
