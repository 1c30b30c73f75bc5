#include "models/elasticsearch/routing/listing.h"

#include "models/elasticsearch/routing/mutable.h"
#include "sim/util/resort.h"

int listing_compare(const void *left, const void *right, void *context)
{
    const RoutingAllocation *allocation = context;
    const ShardRouting *a = routing_at(allocation, *(const RoutingId *)left);
    const ShardRouting *b = routing_at(allocation, *(const RoutingId *)right);
    int order = allocation->profile->is_opensearch ? ORDER_OF(b->primary, a->primary) : 0;
    order = order ? order : ORDER_OF(a->arrival, b->arrival);
    order = order ? order : ORDER_OF(index_at(allocation, a->index)->hash, index_at(allocation, b->index)->hash);
    order = order ? order
                  : ORDER_OF(shard_table_at(allocation, a->shard)->turn, shard_table_at(allocation, b->shard)->turn);
    return order ? order : ORDER_OF(a->shard, b->shard);
}

void listing_sort_node(RoutingAllocation *allocation, NodeId node)
{
    RoutingNode *routing_node = routing_node_mut(allocation, node);
    if (routing_node->routings_in_order)
        return;
    resort(routing_node->routings, sizeof(RoutingId), listing_compare, allocation);
    for (uint32_t position = 0; position < routing_node->routings->len; position++)
        routing_mut(allocation, ids_at(routing_node->routings, position))->position = position;
    routing_node->routings_in_order = true;
    routing_node->listings++;
}

void listing_forget_arrivals(RoutingAllocation *allocation)
{
    for (uint32_t i = 0; i < allocation->arrived->len; i++) {
        ShardRouting *copy = routing_mut(allocation, ids_at(allocation->arrived, i));
        copy->arrival = 0;
        if (copy->node != ID_NONE)
            routing_node_mut(allocation, copy->node)->routings_in_order = false;
    }
    g_array_set_size(allocation->arrived, 0);
    allocation->arrivals = 0;
}

static int compare_priority(const void *left, const void *right, void *context)
{
    const RoutingAllocation *allocation = context;
    const ShardRouting *a = routing_at(allocation, *(const RoutingId *)left);
    const ShardRouting *b = routing_at(allocation, *(const RoutingId *)right);
    int order =
        ORDER_OF(index_at(allocation, b->index)->settings.priority, index_at(allocation, a->index)->settings.priority);
    order = order ? order : ORDER_OF(b->index, a->index);
    order = order ? order : ORDER_OF(a->search_only, b->search_only);
    order = order ? order : ORDER_OF(a->number, b->number);
    return order ? order : ORDER_OF(a->queued, b->queued);
}

const GArray *listing_unassigned(RoutingAllocation *allocation)
{
    GArray *list = allocation->unassigned;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->len; i++) {
        ShardRouting *copy = routing_mut(allocation, ids_at(list, i));
        copy->listed = copy->state == UNASSIGNED;
        if (copy->listed)
            g_array_index(list, RoutingId, kept++) = ids_at(list, i);
    }
    g_array_set_size(list, kept);
    if (!allocation->unassigned_in_order)
        g_array_sort_with_data(list, compare_priority, allocation);
    allocation->unassigned_in_order = true;
    return list;
}

uint32_t listing_indices_up_to(const RoutingAllocation *allocation, uint64_t hash)
{
    uint32_t low = 0;
    for (uint32_t high = allocation->index_order->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (index_at(allocation, ids_at(allocation->index_order, middle))->hash > hash)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

uint32_t listing_place_of_index(const RoutingAllocation *allocation, DataId index)
{
    uint32_t place = listing_indices_up_to(allocation, index_at(allocation, index)->hash) - 1;
    while (ids_at(allocation->index_order, place) != index)
        place--;
    return place;
}
