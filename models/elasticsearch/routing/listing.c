#include "models/elasticsearch/routing/listing.h"

static int compare_listed(const void *left, const void *right, void *context)
{
    const Allocator *allocator = context;
    const ShardRouting *a = routing_at(allocator, *(const RoutingId *)left);
    const ShardRouting *b = routing_at(allocator, *(const RoutingId *)right);
    int order = allocator->profile->is_opensearch ? ORDER_OF(b->primary, a->primary) : 0;
    order = order ? order : ORDER_OF(a->arrival, b->arrival);
    order = order ? order : ORDER_OF(index_at(allocator, a->index)->hash, index_at(allocator, b->index)->hash);
    order =
        order ? order : ORDER_OF(shard_table_at(allocator, a->shard)->turn, shard_table_at(allocator, b->shard)->turn);
    return order ? order : ORDER_OF(a->shard, b->shard);
}

void listing_sort_node(Allocator *allocator, RoutingNode *routing_node)
{
    if (routing_node->routings_in_order)
        return;
    g_array_sort_with_data(routing_node->routings, compare_listed, allocator);
    for (uint32_t position = 0; position < routing_node->routings->len; position++)
        routing_at(allocator, ids_at(routing_node->routings, position))->position = position;
    routing_node->routings_in_order = true;
}

void listing_forget_arrivals(Allocator *allocator)
{
    const GArray *nodes = nodes_to_look_at(allocator);
    for (uint32_t i = 0; allocator->arrivals > 1 && i < nodes->len; i++) {
        RoutingNode *routing_node = routing_node_at(allocator, ids_at(nodes, i));
        for (uint32_t k = 0; k < routing_node->busy->len; k++) {
            ShardRouting *copy = routing_at(allocator, ids_at(routing_node->busy, k));
            routing_node->routings_in_order &= copy->arrival == 0;
            copy->arrival = 0;
        }
    }
    allocator->arrivals = 0;
}

static int compare_priority(const void *left, const void *right, void *context)
{
    const Allocator *allocator = context;
    const ShardRouting *a = routing_at(allocator, *(const RoutingId *)left);
    const ShardRouting *b = routing_at(allocator, *(const RoutingId *)right);
    int order =
        ORDER_OF(index_at(allocator, b->index)->settings.priority, index_at(allocator, a->index)->settings.priority);
    order = order ? order : ORDER_OF(b->index, a->index);
    order = order ? order : ORDER_OF(a->number, b->number);
    return order ? order : ORDER_OF(a->queued, b->queued);
}

const GArray *listing_unassigned(Allocator *allocator)
{
    GArray *list = allocator->unassigned;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->len; i++) {
        ShardRouting *copy = routing_at(allocator, ids_at(list, i));
        copy->listed = copy->state == UNASSIGNED;
        if (copy->listed)
            g_array_index(list, RoutingId, kept++) = ids_at(list, i);
    }
    g_array_set_size(list, kept);
    if (!allocator->unassigned_in_order)
        g_array_sort_with_data(list, compare_priority, allocator);
    allocator->unassigned_in_order = true;
    return list;
}
