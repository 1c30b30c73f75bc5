#include "models/elasticsearch/routing/shard_routing.h"

#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"

/* OpenSearch throttles new primaries and a new index's replicas apart from all other recoveries. */
static void count_recovery(RoutingAllocation *allocation, const ShardRouting *copy, int sign)
{
    RoutingNode *target = routing_node_mut(allocation, copy->node);
    RoutingNode *sender = routing_node_mut(allocation, copy->sender);
    bool pools = allocation->profile->is_opensearch;
    /* Unless it moves, upstream starts a fully mounted copy at once and downloads it afterwards, without a slot. */
    if (copy->mounted && copy->partner == ID_NONE && !index_at(allocation, copy->index)->kind.cached)
        return;
    if (copy->primary && copy->partner == ID_NONE) {
        target->opening_primaries += sign;
        target->incoming += pools ? 0 : sign;
    } else if (pools && copy->reason == INDEX_CREATED) {
        target->new_incoming += sign;
        sender->new_outgoing += copy->search_only ? 0 : sign;
    } else {
        target->incoming += sign;
        sender->outgoing += copy->search_only ? 0 : sign;
    }
}

static inline void count_copy(RoutingAllocation *allocation, const ShardRouting *copy, int sign)
{
    if (routing_is_relocation_target(copy)) {
        allocation->relocations += sign;
    } else if (!routing_is_active(copy)) {
        allocation->inactive += sign;
        allocation->inactive_primaries += copy->primary ? sign : 0;
    }
    if (copy->state == RELOCATING && routing_node_at(allocation, copy->node)->rebalanced_apart)
        allocation->frozen_relocations += sign;
    if (copy->state == INITIALIZING)
        count_recovery(allocation, copy, sign);
    if (copy->state == INITIALIZING || copy->state == STARTED) {
        RoutingNode *routing_node = routing_node_mut(allocation, copy->node);
        routing_node->copies += sign;
        routing_node->primaries += copy->primary ? sign : 0;
        if (G_UNLIKELY(copy->remote_pool)) {
            routing_node->remote_copies += sign;
            routing_node->remote_primaries += copy->primary ? sign : 0;
        }
        NOTIFY(copy_counted, allocation, copy, copy->node, sign, false);
    }
}

void shard_routing_begin_change(RoutingAllocation *allocation, ShardRouting *copy)
{
    NOTIFY(shard_changing, allocation, copy->shard);
    count_copy(allocation, copy, -1);
    if (copy->state == UNASSIGNED)
        return;
    RoutingNode *routing_node = routing_node_mut(allocation, copy->node);
    routing_mut(allocation, ids_at(routing_node->routings, routing_node->routings->len - 1))->position = copy->position;
    g_array_remove_index_fast(routing_node->routings, copy->position);
    routing_node->routings_in_order = false;
    if (copy->state != STARTED)
        ids_remove(routing_node->busy, routing_id(allocation, copy));
}

void shard_routing_end_change(RoutingAllocation *allocation, ShardRouting *copy)
{
    RoutingId id = routing_id(allocation, copy);
    count_copy(allocation, copy, 1);
    if (copy->state == UNASSIGNED) {
        if (!copy->listed)
            ids_add(allocation->unassigned, id);
        copy->listed = true;
        allocation->unassigned_in_order = false;
    } else {
        RoutingNode *routing_node = routing_node_mut(allocation, copy->node);
        copy->position = routing_node->routings->len;
        ids_add(routing_node->routings, id);
        routing_node->routings_in_order = false;
        if (copy->state != STARTED)
            ids_add(routing_node->busy, id);
    }
    allocation->decisions++;
    NOTIFY(copy_changed, allocation, copy);
}

ShardRouting *shard_routing_add(RoutingAllocation *allocation, ShardId shard, bool primary)
{
    NOTIFY(shard_changing, allocation, shard);
    RoutingId id = ids_take_slot(allocation->routings, allocation->free_routings);
    ShardRouting *copy = routing_mut(allocation, id);
    IndexKind kind = index_at(allocation, cluster_shard(allocation->cluster, shard)->data)->kind;
    *copy = (ShardRouting){ .shard = shard,
                            .index = cluster_shard(allocation->cluster, shard)->data,
                            .number = cluster_shard(allocation->cluster, shard)->number,
                            .node = ID_NONE,
                            .partner = ID_NONE,
                            .next = shard_table_at(allocation, shard)->first,
                            .reason = NOT_UNASSIGNED,
                            .primary = primary,
                            .mounted = kind.mounted,
                            .remote_pool = kind.remote_pool,
                            .listed = copy->listed,
                            .last_node = ID_NONE,
                            .transfer = ID_NONE };
    shard_table_mut(allocation, shard)->first = id;
    return copy;
}

void shard_routing_remove(RoutingAllocation *allocation, ShardRouting *copy)
{
    RoutingId id = routing_id(allocation, copy);
    shard_routing_begin_change(allocation, copy);
    RoutingId *link = &shard_table_mut(allocation, copy->shard)->first;
    while (*link != id)
        link = &routing_mut(allocation, *link)->next;
    *link = copy->next;
    copy->state = FREE_ROUTING;
    copy->recovered = false;
    if (id >= allocation->first_own_routing)
        ids_add(allocation->free_routings, id);
    allocation->decisions++;
    NOTIFY(copy_changed, allocation, copy);
}
