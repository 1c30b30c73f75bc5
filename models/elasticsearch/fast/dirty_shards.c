/* Skips: in move_shards, asking every copy in every reroute whether it may stay. Only dirty ones are asked.
 * Safe because: a copy that may stay may do so until something changes that a can_remain reads, and each decider's row
 * says what that is. If one does not, every copy is asked.
 * Invalidated by: a change to the copy's shard, to its index's copies on its node, or to settings and attributes; and
 * by its node being over a limit.
 */
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/calm_nodes.h"

static void mark_shard_dirty(RoutingAllocation *allocation, ShardId shard)
{
    EACH_ROUTING (allocation, shard, copy)
        if (copy->state == STARTED)
            dirty_set_add(&allocation->caches->dirty_shards, routing_id(allocation, copy));
}

/* A forced primary, or a move that is called off, can take a node past a limit that binds the index's other copies. */
static void mark_neighbours_dirty(RoutingAllocation *allocation, const ShardRouting *copy)
{
    const IndexMetadata *index = index_at(allocation, copy->index);
    int limit = index->settings.shards_per_node;
    if (!(limit > 0 && index_counts(allocation, copy->index)->routed[copy->node] > limit) &&
        !(copy->primary && index->settings.primaries_per_node > 0))
        return;
    const GArray *routings = routing_node_at(allocation, copy->node)->routings;
    for (uint32_t i = 0; i < routings->len; i++)
        if (routing_at(allocation, ids_at(routings, i))->index == copy->index)
            dirty_set_add(&allocation->caches->dirty_shards, ids_at(routings, i));
}

void dirty_shards_copy_changed(RoutingAllocation *allocation, const ShardRouting *copy)
{
    calm_nodes_disturb(allocation->caches->calm_nodes, copy->node);
    restless_nodes_add_shard(allocation, copy->shard);
    mark_shard_dirty(allocation, copy->shard);
    /* It may be one of the leavers no longer. */
    if (allocation->caches->leavers->len > 0)
        dirty_set_add(&allocation->caches->dirty_shards, routing_id(allocation, copy));
    if (copy->state != UNASSIGNED && copy->state != FREE_ROUTING)
        mark_neighbours_dirty(allocation, copy);
}

void dirty_shards_add_index(RoutingAllocation *allocation, DataId id)
{
    const IndexMetadata *index = index_at(allocation, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        mark_shard_dirty(allocation, shard);
}

/* The node that replaces another takes copies past its limits, which may drive its own off in the same phase. With
 * a decider that does not say what it reads, any move may. */
static bool may_be_overfilled(const RoutingAllocation *allocation, NodeId node)
{
    return (allocation->has_shutdowns && routing_node_at(allocation, node)->replaces != ID_NONE) ||
           deciders_ask_every_time(allocation);
}

bool dirty_shards_cover_node(const RoutingAllocation *allocation, NodeId node)
{
    return calm_nodes_is_over_limit(allocation->caches->calm_nodes, allocation, node) ||
           may_be_overfilled(allocation, node);
}

void dirty_shards_add_covered_nodes(RoutingAllocation *allocation)
{
    const GArray *nodes = restless_nodes_over_limit(allocation);
    for (uint32_t i = 0; i < nodes->len; i++)
        dirty_set_add_all(&allocation->caches->dirty_shards, routing_node_at(allocation, ids_at(nodes, i))->routings);
}

bool dirty_shards_may_have_to_leave(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return copy->state == STARTED &&
           (may_be_overfilled(allocation, copy->node) || move_shards_must_leave(allocation, copy));
}
