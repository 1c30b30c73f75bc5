#include "models/cluster/state/disk.h"

#include "models/cluster/observers.h"
#include "models/cluster/state/arrival.h"
#include "models/cluster/state/channels.h"

static double shard_bytes_at(const Node *node, SimTime at_ns)
{
    if (node->growth_bytes_s == 0)
        return node->shard_bytes;
    return node->shard_bytes + node->growth_bytes_s * sim_seconds(at_ns - node->since_ns);
}

double disk_shard_bytes(const Cluster *cluster, const Node *node)
{
    return shard_bytes_at(node, cluster_now(cluster));
}

double disk_used_at(const Cluster *cluster, NodeId id, SimTime at_ns)
{
    const Node *node = cluster_node(cluster, id);
    double used = node->other_bytes + shard_bytes_at(node, at_ns);
    if (node->incoming->len > 0 || cluster->merging_nodes > 0)
        used += node_arrival(cluster, id).written_bytes;
    return CLAMP(used, 0, node->spec->disk_capacity_bytes);
}

double disk_used(const Cluster *cluster, NodeId id)
{
    return disk_used_at(cluster, id, cluster_now(cluster));
}

double disk_free(const Cluster *cluster, NodeId id)
{
    return cluster_node(cluster, id)->spec->disk_capacity_bytes - disk_used(cluster, id);
}

double disk_fill_rate(const Cluster *cluster, NodeId id)
{
    return cluster_node(cluster, id)->growth_bytes_s + node_arrival(cluster, id).rate_bytes_s;
}

double disk_awaited(const Cluster *cluster, NodeId id)
{
    return node_arrival(cluster, id).awaited_bytes;
}

void disk_set_reserve(Cluster *cluster, NodeId id, double bytes)
{
    cluster_node_mut(cluster, id)->reserve_bytes = bytes;
    channels_touch(cluster, id);
}

void disk_note_peak(Cluster *cluster, NodeId id)
{
    if (cluster->begun)
        CLUSTER_NOTIFY(disk_peaked, cluster, id, disk_used(cluster, id));
}

void disk_add_shard_bytes(Cluster *cluster, NodeId id, double bytes)
{
    if (bytes < 0)
        disk_note_peak(cluster, id);
    cluster_node_mut(cluster, id)->shard_bytes += bytes;
    cluster->disk_changes++;
    channels_touch(cluster, id);
}

void disk_add_growth(Cluster *cluster, NodeId id, double bytes_s)
{
    Node *node = cluster_node_mut(cluster, id);
    if (node->since_ns != cluster_now(cluster))
        node->shard_bytes = disk_shard_bytes(cluster, node);
    node->since_ns = cluster_now(cluster);
    node->growth_bytes_s += bytes_s;
    channels_touch(cluster, id);
}

double disk_add_other_bytes(Cluster *cluster, NodeId id, double bytes)
{
    Node *node = cluster_node_mut(cluster, id);
    double change = fmax(-node->other_bytes, fmin(bytes, disk_free(cluster, id)));
    disk_note_peak(cluster, id);
    node->other_bytes += change;
    cluster->disk_changes++;
    channels_touch(cluster, id);
    return change;
}
