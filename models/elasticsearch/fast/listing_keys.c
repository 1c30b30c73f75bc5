/* Skips: looking up two copies and their indices for each comparison, when a node's list is put in order.
 * Safe because: a key holds the leading bits of what listing_compare reads, and that decides between equal keys.
 * Invalidated by: a change to the copy, or to its index's hash. The key of one that has just arrived is not kept.
 */
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"
#include "sim/util/resort.h"

typedef struct {
    uint32_t key;
    RoutingId copy;
} Keyed;

void listing_keys_forget(const Caches *caches, RoutingId copy)
{
    if (copy < caches->listing_keys->len)
        g_array_index(caches->listing_keys, uint32_t, copy) = 0;
}

void listing_keys_forget_all(RoutingAllocation *allocation)
{
    g_array_set_size(allocation->caches->listing_keys, 0);
}

/* It is odd, and so not 0. */
static uint32_t find_key(const RoutingAllocation *allocation, RoutingId id)
{
    const ShardRouting *copy = routing_at(allocation, id);
    uint32_t follows_primaries = allocation->profile->is_opensearch && !copy->primary;
    uint32_t key = follows_primaries << 31 | 1;
    if (copy->arrival > 0)
        return key | 1U << 30;
    return g_array_index(allocation->caches->listing_keys, uint32_t, id) =
               key | (uint32_t)(index_at(allocation, copy->index)->hash >> 34);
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
    const uint32_t *keys =
        (uint32_t *)(void *)g_array_set_size(allocation->caches->listing_keys, allocation->routings->len)->data;
    for (uint32_t i = 0; i < count; i++)
        keyed[i] = (Keyed){ keys[ids[i]] != 0 ? keys[ids[i]] : find_key(allocation, ids[i]), ids[i] };
    resort(list, sizeof(Keyed), compare_keyed, allocation);
    for (uint32_t i = 0; i < count; i++) {
        if (ids[i] != keyed[i].copy)
            routing_mut(allocation, keyed[i].copy)->position = i;
        ids[i] = keyed[i].copy;
    }
    routing_node->routings_in_order = true;
    routing_node->listings++;
}
