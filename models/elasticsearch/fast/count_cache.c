/* Skips: counting an index's copies on each node whenever they are asked for.
 * Safe because: the counts begin as the rule's, and then follow every change to the model and the routing table.
 * Invalidated by: more room for nodes. For all indices they could take far more memory than the routing table, so old
 * ones also give way to new ones.
 */
#include <string.h>

#include "models/elasticsearch/fast/caches.h"

static size_t bytes_for_index(const Caches *caches)
{
    return 3 * sizeof(int32_t) * caches->node_room;
}

static void drop_counts(Caches *caches, DataId index)
{
    g_clear_pointer(&index_cache(caches, index)->counts.copies, g_free);
}

void count_cache_forget(Caches *caches, DataId index)
{
    if (index_cache(caches, index)->counts.copies)
        ids_remove(caches->counted, index);
    drop_counts(caches, index);
}

void count_cache_forget_all(Caches *caches)
{
    for (uint32_t i = 0; i < caches->counted->len; i++)
        drop_counts(caches, ids_at(caches->counted, i));
    g_array_set_size(caches->counted, 0);
}

void count_cache_unshare(Caches *caches)
{
    for (uint32_t i = 0; i < caches->counted->len; i++) {
        IndexCounts *counts = &index_cache(caches, ids_at(caches->counted, i))->counts;
        const int32_t *borrowed = counts->copies;
        *counts = index_counts_new(caches->node_room);
        memcpy(counts->copies, borrowed, bytes_for_index(caches));
    }
}

G_GNUC_NO_INLINE static void count(const RoutingAllocation *allocation, DataId index)
{
    Caches *caches = allocation->caches;
    if (caches->counted->len * bytes_for_index(caches) < caches->most_count_bytes) {
        ids_add(caches->counted, index);
    } else {
        caches->next_evicted %= caches->counted->len;
        DataId *oldest = &g_array_index(caches->counted, DataId, caches->next_evicted++);
        drop_counts(caches, *oldest);
        *oldest = index;
    }
    index_cache(caches, index)->counts = index_counts_new(caches->node_room);
    index_counts_fill(allocation, index, index_cache(caches, index)->counts);
}

const IndexCounts *count_cache_get(const RoutingAllocation *allocation, DataId index)
{
    const IndexCounts *counts = &index_cache(allocation->caches, index)->counts;
    if (G_UNLIKELY(!counts->copies))
        count(allocation, index);
    return counts;
}
