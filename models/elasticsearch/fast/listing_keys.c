/* Skips: looking up two copies and their indices for each comparison, when a node's list is put in order.
 * Safe because: a key holds the leading bits of what listing_compare reads, and that decides between equal keys.
 * Invalidated by: nothing, as nothing is kept.
 */
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"
#include "sim/util/resort.h"

typedef struct {
    uint64_t key;
    RoutingId copy;
} Keyed;

static inline uint64_t key_of(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    uint64_t follows_primaries = allocation->profile->is_opensearch && !copy->primary;
    return follows_primaries << 63 |
           (copy->arrival > 0 ? UINT64_C(1) << 62 : index_at(allocation, copy->index)->hash >> 2);
}

static inline int compare_keyed(const void *left, const void *right, void *allocation)
{
    const Keyed *a = left;
    const Keyed *b = right;
    if (G_UNLIKELY(a->key == b->key))
        return listing_compare(&a->copy, &b->copy, allocation);
    return a->key < b->key ? -1 : 1;
}

void listing_keys_sort_node(RoutingAllocation *allocation, NodeId node)
{
    RoutingNode *routing_node = routing_node_mut(allocation, node);
    uint32_t count = routing_node->routings->len;
    RoutingId *ids = (RoutingId *)(void *)routing_node->routings->data;
    g_autoptr(GArray) list = g_array_set_size(g_array_sized_new(FALSE, FALSE, sizeof(Keyed), count), count);
    Keyed *keyed = (Keyed *)(void *)list->data;
    for (uint32_t i = 0; i < count; i++)
        keyed[i] = (Keyed){ key_of(allocation, routing_at(allocation, ids[i])), ids[i] };
    resort(list, sizeof(Keyed), compare_keyed, allocation);
    for (uint32_t i = 0; i < count; i++) {
        if (ids[i] != keyed[i].copy)
            routing_mut(allocation, keyed[i].copy)->position = i;
        ids[i] = keyed[i].copy;
    }
    routing_node->routings_in_order = true;
    routing_node->listings++;
}
