/* Skips: in each reroute, going through all nodes to find those that are over a limit.
 * Safe because: a node that was within its limits stays so until something that calm_nodes.h lists has changed.
 * Invalidated by: a change to one of its shards, for that node. A new cluster info, new attributes or another total of
 * copies, for all. Nothing is kept where disks change without a new cluster info, or a node may be overfilled.
 */
#include "models/elasticsearch/fast/caches.h"

void restless_nodes_add_shard(const RoutingAllocation *allocation, ShardId shard)
{
    if (allocation->caches->restless.info_number == 0)
        return;
    EACH_ROUTING (allocation, shard, copy)
        if (copy->node != ID_NONE)
            dirty_set_add(&allocation->caches->restless.nodes, copy->node);
}

const GArray *restless_nodes_over_limit(const RoutingAllocation *allocation)
{
    RestlessNodes *restless = &allocation->caches->restless;
    bool keeps = !allocation->placing && !allocation->simulates && !allocation->is_scratch &&
                 !allocation->has_other_kinds && !allocation->has_shutdowns && !deciders_ask_every_time(allocation);
    uint32_t info_number = keeps ? allocation->info.number : 0;
    bool holds = restless->info_number == info_number && restless->wanted_copies == allocation->wanted_copies;
    restless->info_number = info_number;
    restless->wanted_copies = allocation->wanted_copies;
    if (info_number == 0 || !holds) {
        dirty_set_empty(&restless->nodes);
        const GArray *nodes = dirty_nodes_to_look_at(allocation);
        /* Where the set is kept, calm_nodes.h could spare no look, and no node may be overfilled. */
        for (uint32_t i = 0; i < nodes->len; i++)
            if ((keeps ? deciders_node_is_over_limit : dirty_shards_cover_node)(allocation, ids_at(nodes, i)))
                dirty_set_add(&restless->nodes, ids_at(nodes, i));
        return restless->nodes.ids;
    }
    for (uint32_t i = restless->nodes.ids->len; i-- > 0;) {
        NodeId node = ids_at(restless->nodes.ids, i);
        if (!routing_node_at(allocation, node)->present || !dirty_shards_cover_node(allocation, node))
            dirty_set_remove_at(&restless->nodes, i);
    }
    return restless->nodes.ids;
}
