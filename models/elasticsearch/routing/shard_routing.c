#include "models/elasticsearch/routing/shard_routing.h"

#include "models/elasticsearch/routing/counts.h"
#include "models/elasticsearch/routing/observers.h"

void shard_routing_mark_dirty(Allocator *allocator, ShardRouting *copy)
{
    if (!copy->dirty)
        ids_add(allocator->dirty_shards, routing_id(allocator, copy));
    copy->dirty = true;
}

/* OpenSearch throttles new primaries and a new index's replicas apart from all other recoveries. */
static void count_recovery(Allocator *allocator, const ShardRouting *copy, int sign)
{
    RoutingNode *target = routing_node_at(allocator, copy->node);
    RoutingNode *sender = routing_node_at(allocator, copy->sender);
    bool pools = allocator->profile->is_opensearch;
    if (copy->primary && copy->partner == ID_NONE) {
        target->opening_primaries += sign;
        target->incoming += pools ? 0 : sign;
    } else if (pools && copy->reason == INDEX_CREATED) {
        target->new_incoming += sign;
        sender->new_outgoing += sign;
    } else {
        target->incoming += sign;
        sender->outgoing += sign;
    }
}

static void count_copy(Allocator *allocator, const ShardRouting *copy, int sign)
{
    if (routing_is_relocation_target(copy)) {
        allocator->relocations += sign;
    } else if (!routing_is_active(copy)) {
        allocator->inactive += sign;
        allocator->inactive_primaries += copy->primary ? sign : 0;
    }
    if (copy->state == INITIALIZING)
        count_recovery(allocator, copy, sign);
    if (copy->state == INITIALIZING || copy->state == STARTED) {
        RoutingNode *routing_node = routing_node_at(allocator, copy->node);
        node_mark_dirty(allocator, copy->node);
        routing_node->copies += sign;
        routing_node->primaries += copy->primary ? sign : 0;
        IndexCounts *counts = counts_if_kept(allocator->counts, copy->index);
        if (counts)
            counts->routed[copy->node] += sign;
        notify_copy_counted(allocator, copy, sign);
    }
}

void shard_routing_begin_change(Allocator *allocator, ShardRouting *copy)
{
    notify_shard_changing(allocator, copy->shard);
    count_copy(allocator, copy, -1);
    if (copy->state == UNASSIGNED)
        return;
    RoutingNode *routing_node = routing_node_at(allocator, copy->node);
    routing_at(allocator, ids_at(routing_node->routings, routing_node->routings->len - 1))->position = copy->position;
    g_array_remove_index_fast(routing_node->routings, copy->position);
    routing_node->routings_in_order = false;
    if (copy->state != STARTED)
        ids_remove(routing_node->busy, routing_id(allocator, copy));
}

static void mark_shard_dirty(Allocator *allocator, ShardId shard)
{
    allocator->decisions++;
    EACH_ROUTING (allocator, shard, sibling)
        if (sibling->state == STARTED)
            shard_routing_mark_dirty(allocator, sibling);
}

/* A forced primary, or a move that is called off, can take a node past a limit that binds the index's other copies. */
static void mark_neighbours_dirty(Allocator *allocator, const ShardRouting *copy)
{
    const IndexMetadata *index = index_at(allocator, copy->index);
    int limit = index->settings.shards_per_node;
    if (!(limit > 0 && counts_of(allocator, copy->index)->routed[copy->node] > limit) &&
        !(copy->primary && index->settings.primaries_per_node > 0))
        return;
    const GArray *routings = routing_node_at(allocator, copy->node)->routings;
    for (uint32_t i = 0; i < routings->len; i++)
        if (routing_at(allocator, ids_at(routings, i))->index == copy->index)
            shard_routing_mark_dirty(allocator, routing_at(allocator, ids_at(routings, i)));
}

void shard_routing_end_change(Allocator *allocator, ShardRouting *copy)
{
    RoutingId id = routing_id(allocator, copy);
    count_copy(allocator, copy, 1);
    mark_shard_dirty(allocator, copy->shard);
    if (copy->state == UNASSIGNED) {
        if (!copy->listed)
            ids_add(allocator->unassigned, id);
        copy->listed = true;
        allocator->unassigned_in_order = false;
        return;
    }
    RoutingNode *routing_node = routing_node_at(allocator, copy->node);
    copy->position = routing_node->routings->len;
    ids_add(routing_node->routings, id);
    routing_node->routings_in_order = false;
    if (copy->state != STARTED)
        ids_add(routing_node->busy, id);
    mark_neighbours_dirty(allocator, copy);
}

ShardRouting *shard_routing_add(Allocator *allocator, ShardId shard, bool primary)
{
    notify_shard_changing(allocator, shard);
    RoutingId id = ids_take_slot(allocator->routings, allocator->free_routings);
    ShardRouting *copy = routing_at(allocator, id);
    *copy = (ShardRouting){ .shard = shard,
                            .index = cluster_shard(allocator->cluster, shard)->data,
                            .number = cluster_shard(allocator->cluster, shard)->number,
                            .node = ID_NONE,
                            .partner = ID_NONE,
                            .next = shard_table_at(allocator, shard)->first,
                            .reason = NOT_UNASSIGNED,
                            .primary = primary,
                            .listed = copy->listed,
                            .dirty = copy->dirty,
                            .model_node = ID_NONE,
                            .last_node = ID_NONE,
                            .transfer = ID_NONE };
    shard_table_at(allocator, shard)->first = id;
    return copy;
}

void shard_routing_remove(Allocator *allocator, ShardRouting *copy)
{
    RoutingId id = routing_id(allocator, copy);
    shard_routing_begin_change(allocator, copy);
    RoutingId *link = &shard_table_at(allocator, copy->shard)->first;
    while (*link != id)
        link = &routing_at(allocator, *link)->next;
    *link = copy->next;
    copy->state = FREE_ROUTING;
    copy->recovered = false;
    ids_add(allocator->free_routings, id);
    mark_shard_dirty(allocator, copy->shard);
}
