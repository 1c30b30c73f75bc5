/* An index's copies on each node.
 *
 * For all indices these could take far more memory than the routing table. So they are counted from it when asked for,
 * and kept up to date until newer ones need their room.
 */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Each array is by node, and leaves out the copies that are relocating away. */
typedef struct {
    int32_t *copies, *primaries; /* in the balancer's model; NULL while the index is not counted */
    int32_t *routed;             /* copies in the routing table */
} IndexCounts;

struct CountCache {
    GArray *indices; /* IndexCounts */
    GArray *kept;    /* the indices that are counted */
    uint32_t next;   /* the place in `kept` that is given up next */
    size_t most_bytes;
};

CountCache *counts_new(void);
CountCache *counts_copy(const Allocator *allocator);
void counts_free(CountCache *counts);

void counts_add_index(Allocator *allocator);
void counts_forget(CountCache *counts, DataId index);
void counts_forget_all(CountCache *counts);

static inline IndexCounts *counts_if_kept(const CountCache *counts, DataId index)
{
    IndexCounts *own = &g_array_index(counts->indices, IndexCounts, index);
    return G_LIKELY(own->copies) ? own : NULL;
}

const IndexCounts *counts_take(const Allocator *allocator, DataId index);

/* They last until those of another index are asked for. No copy of the index may be in the middle of a change. */
static inline const IndexCounts *counts_of(const Allocator *allocator, DataId index)
{
    const IndexCounts *kept = counts_if_kept(allocator->counts, index);
    return kept ? kept : counts_take(allocator, index);
}
