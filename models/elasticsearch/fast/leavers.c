#include "models/elasticsearch/fast/leavers.h"

#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/fast/caches.h"
#include "sim/util/resort.h"

static Leaver leaver_of(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return (Leaver){ .copy = routing_id(allocation, copy),
                     .index = copy->index,
                     .node = copy->node,
                     .sender = routing_sender(allocation, copy),
                     .is_filtered_out = !copy->remote_pool && !filter_admits(allocation, copy->index, copy->node) };
}

bool leavers_find(RoutingAllocation *allocation)
{
    const DirtySet *dirty = &allocation->caches->dirty_shards;
    GArray *leavers = allocation->caches->leavers;
    dirty_shards_add_covered_nodes(allocation);
    uint32_t kept = 0;
    for (uint32_t i = 0, count = leavers->len; i < count; i++) {
        Leaver *leaver = &g_array_index(leavers, Leaver, i);
        const ShardRouting *copy = routing_at(allocation, leaver->copy);
        bool is_dirty = dirty_set_strike(dirty, leaver->copy);
        if ((is_dirty || !leaver->is_filtered_out) && !dirty_shards_may_have_to_leave(allocation, copy))
            continue;
        g_array_index(leavers, Leaver, kept++) = is_dirty ? leaver_of(allocation, copy) : *leaver;
    }
    leavers->len = kept;
    for (uint32_t i = 0; i < dirty->ids->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(dirty->ids, i));
        if (dirty_set_has(dirty, ids_at(dirty->ids, i)) && dirty_shards_may_have_to_leave(allocation, copy)) {
            Leaver leaver = leaver_of(allocation, copy);
            g_array_append_val(leavers, leaver);
        }
    }
    dirty_set_empty(dirty);
    return leavers->len > 0;
}

static void find_place(RoutingAllocation *allocation, Leaver *leaver)
{
    const ShardRouting *copy = routing_at(allocation, leaver->copy);
    if (!routing_node_at(allocation, copy->node)->routings_in_order)
        listing_keys_sort_node(allocation, copy->node);
    int strategy = move_shards_strategy(allocation);
    uint64_t turn = move_shards_node_turn(allocation, copy->node);
    uint32_t primaries = strategy == MOVE_ANY_FIRST ? 0 : move_shards_listed_primaries(allocation, copy->node);
    uint64_t round = copy->position - (copy->primary ? 0 : primaries);
    if (strategy == MOVE_PRIMARIES_FIRST)
        round = round << 32 | (copy->primary ? 0 : primaries);
    bool node_by_node = strategy == MOVE_REPLICAS_FIRST && copy->primary;
    leaver->major = node_by_node ? turn : round;
    leaver->minor = node_by_node ? round : turn;
    leaver->in_second_pass = node_by_node || (strategy == MOVE_PRIMARIES_FIRST && !copy->primary);
    leaver->precedes_primary = copy->position + 1 < primaries;
    leaver->listing = routing_node_at(allocation, copy->node)->listings;
}

static inline int compare_places(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const Leaver *a = left;
    const Leaver *b = right;
    int order = ORDER_OF(a->in_second_pass, b->in_second_pass);
    order = order ? order : ORDER_OF(a->major, b->major);
    order = order ? order : ORDER_OF(a->minor, b->minor);
    return order ? order : ORDER_OF(a->copy, b->copy);
}

/* Those whose places are worked out anew are sorted apart, and then merged with the rest from the back. */
void leavers_sort(RoutingAllocation *allocation)
{
    uint32_t count = allocation->caches->leavers->len;
    Leaver *leavers = &g_array_index(allocation->caches->leavers, Leaver, 0);
    g_autoptr(GArray) displaced = g_array_new(FALSE, FALSE, sizeof(Leaver));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const RoutingNode *node = routing_node_at(allocation, leavers[i].node);
        if (!allocation->profile->is_opensearch && node->routings_in_order && node->listings == leavers[i].listing) {
            leavers[kept++] = leavers[i];
        } else {
            find_place(allocation, &leavers[i]);
            g_array_append_val(displaced, leavers[i]);
        }
    }
    resort(displaced, sizeof(Leaver), compare_places, NULL);
    for (uint32_t left = displaced->len; left > 0; left--) {
        const Leaver *last = &g_array_index(displaced, Leaver, left - 1);
        for (; kept > 0 && compare_places(&leavers[kept - 1], last, NULL) > 0; kept--)
            leavers[kept + left - 1] = leavers[kept - 1];
        leavers[kept + left - 1] = *last;
    }
}
