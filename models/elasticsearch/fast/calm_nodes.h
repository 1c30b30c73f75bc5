/* Skips: asking in each reroute whether a node is over a limit, if it was not and nothing of it has changed.
 * Safe because: those deciders read the node's own copies, the cluster info, the settings and the total of copies.
 * Invalidated by: a change to any of these. A scratch copy's disks change without a new cluster info, so they are
 * compared too. So does a mounted copy's size, and nothing is kept where there are such.
 */
#pragma once

#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/info/cluster_info.h"

typedef struct {
    uint32_t info_number; /* in which it was within all limits; 0 if it has changed since */
    uint32_t busy;        /* a copy that is lost as it leaves has no node any more, and shows only in this count */
    int64_t wanted_copies;
    double free_bytes, reserved_bytes;
} Calm;

static inline void calm_nodes_disturb(GArray *calm_nodes, NodeId node)
{
    if (node < calm_nodes->len)
        g_array_index(calm_nodes, Calm, node).info_number = 0;
}

/* deciders_node_is_over_limit. `calm_nodes` has a Calm for each node. */
static inline bool calm_nodes_is_over_limit(GArray *calm_nodes, const RoutingAllocation *allocation, NodeId node)
{
    Calm *calm = &g_array_index(calm_nodes, Calm, node);
    const DiskUsage *disk = cluster_info_disk(allocation, node);
    Calm now = { allocation->info.number, routing_node_at(allocation, node)->busy->len, allocation->wanted_copies,
                 disk->free_bytes, disk->reserved_bytes };
    if (now.info_number == 0 || allocation->has_other_kinds)
        return deciders_node_is_over_limit(allocation, node);
    if (calm->info_number == now.info_number && calm->busy == now.busy && calm->wanted_copies == now.wanted_copies &&
        calm->free_bytes == now.free_bytes && calm->reserved_bytes == now.reserved_bytes)
        return false;
    if (deciders_node_is_over_limit(allocation, node))
        return true;
    *calm = now;
    return false;
}
