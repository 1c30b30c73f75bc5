/* Skips: while indices are placed before time 0, looking at the calm nodes in each refresh and reroute.
 * Safe because: no time passes, so the last look at such a node stands for a new one. All nodes answer, so the mean
 * disk stands in for none.
 * Invalidated by: a change to a node's copies, disk or attributes. A node that is busy or over a limit stays dirty.
 */
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/info/cluster_info.h"

const GArray *dirty_nodes_to_look_at(const RoutingAllocation *allocation)
{
    return allocation->placing ? allocation->caches->dirty_nodes.ids : allocation->nodes;
}

void dirty_nodes_refresh_cluster_info(RoutingAllocation *allocation)
{
    cluster_info_refresh_nodes(allocation, dirty_nodes_to_look_at(allocation));
    if (!allocation->placing || !allocation->info.mean.known)
        cluster_info_refresh_mean(allocation);
    DirtySet dirty = allocation->caches->dirty_nodes;
    for (uint32_t i = allocation->placing ? dirty.ids->len : 0; i-- > 0;) {
        NodeId node = ids_at(dirty.ids, i);
        if (routing_node_at(allocation, node)->busy->len == 0 && !dirty_shards_cover_node(allocation, node))
            dirty_set_remove_at(&dirty, i);
    }
}
