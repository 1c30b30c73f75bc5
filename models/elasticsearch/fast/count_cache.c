/* Skips: counting an index's copies on each node whenever they are asked for.
 * Safe because: the counts begin as the rule's, and then follow every change to the model and the routing table.
 * Invalidated by: more room for nodes. For all indices they could take far more memory than the routing table, so old
 * ones also give way to new ones. Those of an index with far fewer copies than there are nodes do so soon: it is
 * quicker to count them again than to fetch them from beyond the processor's cache.
 */
#include "models/elasticsearch/fast/caches.h"

enum { NODES_FOR_EACH_QUICK_COPY = 16 };

void count_cache_init(Caches *caches, const Caches *original)
{
    static const size_t most_bytes[COUNT_RINGS] = { [QUICK_TO_COUNT] = 2 << 20, [SLOW_TO_COUNT] = 512 << 20 };
    caches->counts = g_array_new(FALSE, TRUE, sizeof(IndexCounts));
    g_array_set_size(caches->counts, original ? original->counts->len : 0);
    for (size_t i = 0; i < COUNT_RINGS; i++)
        caches->count_rings[i] =
            (CountRing){ ids_new(), 0, original ? original->count_rings[i].most_bytes : most_bytes[i] };
}

void count_cache_clear(Caches *caches)
{
    count_cache_forget_all(caches);
    for (size_t i = 0; i < COUNT_RINGS; i++)
        g_array_unref(caches->count_rings[i].indices);
    g_array_unref(caches->counts);
}

void count_cache_forget(Caches *caches, DataId index)
{
    if (!cached_counts(caches, index)->copies)
        return;
    GArray *quick = caches->count_rings[QUICK_TO_COUNT].indices;
    ids_remove(ids_contain(quick, index) ? quick : caches->count_rings[SLOW_TO_COUNT].indices, index);
    g_clear_pointer(&cached_counts(caches, index)->copies, g_free);
}

void count_cache_forget_all(Caches *caches)
{
    for (size_t i = 0; i < COUNT_RINGS; i++) {
        GArray *indices = caches->count_rings[i].indices;
        for (uint32_t k = 0; k < indices->len; k++)
            g_clear_pointer(&cached_counts(caches, ids_at(indices, k))->copies, g_free);
        g_array_set_size(indices, 0);
    }
}

G_GNUC_NO_INLINE static void count(const RoutingAllocation *allocation, DataId id)
{
    Caches *caches = allocation->caches;
    const IndexMetadata *index = index_at(allocation, id);
    bool is_quick = (uint64_t)index->shards * index->copies * NODES_FOR_EACH_QUICK_COPY < caches->node_room;
    CountRing *ring = &caches->count_rings[is_quick ? QUICK_TO_COUNT : SLOW_TO_COUNT];
    if (ring->indices->len * 3 * sizeof(int32_t) * caches->node_room < ring->most_bytes) {
        ids_add(ring->indices, id);
        *cached_counts(caches, id) = index_counts_new(caches->node_room);
    } else {
        ring->oldest %= ring->indices->len;
        DataId *oldest = &g_array_index(ring->indices, DataId, ring->oldest++);
        *cached_counts(caches, id) = *cached_counts(caches, *oldest);
        cached_counts(caches, *oldest)->copies = NULL;
        *oldest = id;
    }
    index_counts_fill(allocation, id, *cached_counts(caches, id));
}

const IndexCounts *count_cache_get(const RoutingAllocation *allocation, DataId index)
{
    const IndexCounts *counts = cached_counts(allocation->caches, index);
    if (G_UNLIKELY(!counts->copies))
        count(allocation, index);
    return counts;
}
