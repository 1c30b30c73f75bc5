#include "models/elasticsearch/routing/listing.h"

static int compare_listed(const void *left, const void *right, void *context)
{
    const Allocator *allocator = context;
    const ShardRouting *a = entry_at(allocator, *(const EntryId *)left);
    const ShardRouting *b = entry_at(allocator, *(const EntryId *)right);
    int order = allocator->profile->is_opensearch ? ORDER_OF(b->primary, a->primary) : 0;
    order = order ? order : ORDER_OF(a->arrival, b->arrival);
    order = order ? order : ORDER_OF(index_at(allocator, a->index)->hash, index_at(allocator, b->index)->hash);
    order = order ? order : ORDER_OF(group_at(allocator, a->shard)->turn, group_at(allocator, b->shard)->turn);
    return order ? order : ORDER_OF(a->shard, b->shard);
}

void listing_sort_node(Allocator *allocator, RoutingNode *member)
{
    if (member->entries_in_order)
        return;
    g_array_sort_with_data(member->entries, compare_listed, allocator);
    for (uint32_t place = 0; place < member->entries->len; place++)
        entry_at(allocator, ids_at(member->entries, place))->place = place;
    member->entries_in_order = true;
}

void listing_forget_arrivals(Allocator *allocator)
{
    const GArray *nodes = nodes_to_look_at(allocator);
    for (uint32_t i = 0; allocator->arrivals > 1 && i < nodes->len; i++) {
        RoutingNode *member = routing_node_at(allocator, ids_at(nodes, i));
        for (uint32_t k = 0; k < member->busy->len; k++) {
            ShardRouting *entry = entry_at(allocator, ids_at(member->busy, k));
            member->entries_in_order &= entry->arrival == 0;
            entry->arrival = 0;
        }
    }
    allocator->arrivals = 0;
}

static int compare_priority(const void *left, const void *right, void *context)
{
    const Allocator *allocator = context;
    const ShardRouting *a = entry_at(allocator, *(const EntryId *)left);
    const ShardRouting *b = entry_at(allocator, *(const EntryId *)right);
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
        ShardRouting *entry = entry_at(allocator, ids_at(list, i));
        entry->listed = entry->state == UNASSIGNED;
        if (entry->listed)
            g_array_index(list, EntryId, kept++) = ids_at(list, i);
    }
    g_array_set_size(list, kept);
    if (!allocator->unassigned_in_order)
        g_array_sort_with_data(list, compare_priority, allocator);
    allocator->unassigned_in_order = true;
    return list;
}
