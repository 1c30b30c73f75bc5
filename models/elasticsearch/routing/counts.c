#include "models/elasticsearch/routing/counts.h"

#include <string.h>

enum { MOST_BYTES = 512 << 20 };

static IndexCounts *slot_of(const CountCache *counts, DataId index)
{
    return &g_array_index(counts->indices, IndexCounts, index);
}

static size_t block_bytes(const Allocator *allocator)
{
    return 3 * sizeof(int32_t) * MAX(allocator->node_room, 1);
}

static IndexCounts in_block(const Allocator *allocator, int32_t *block)
{
    return (IndexCounts){ block, block + allocator->node_room, block + 2 * (size_t)allocator->node_room };
}

CountCache *counts_new(void)
{
    CountCache *counts = g_new(CountCache, 1);
    *counts = (CountCache){ g_array_new(FALSE, TRUE, sizeof(IndexCounts)), ids_new(), 0, MOST_BYTES };
    return counts;
}

CountCache *counts_copy(const Allocator *allocator)
{
    const CountCache *old = allocator->counts;
    CountCache *counts = counts_new();
    counts->most_bytes = old->most_bytes;
    g_array_set_size(counts->indices, old->indices->len);
    g_array_append_vals(counts->kept, old->kept->data, old->kept->len);
    for (uint32_t i = 0; i < old->kept->len; i++) {
        DataId index = ids_at(old->kept, i);
        *slot_of(counts, index) = in_block(allocator, g_memdup2(slot_of(old, index)->copies, block_bytes(allocator)));
    }
    return counts;
}

void counts_free(CountCache *counts)
{
    counts_forget_all(counts);
    g_array_unref(counts->indices);
    g_array_unref(counts->kept);
    g_free(counts);
}

void counts_add_index(Allocator *allocator)
{
    g_array_set_size(allocator->counts->indices, allocator->indices->len);
}

static int32_t *give_up_block(CountCache *counts, DataId index)
{
    int32_t *block = slot_of(counts, index)->copies;
    *slot_of(counts, index) = (IndexCounts){ 0 };
    return block;
}

void counts_forget(CountCache *counts, DataId index)
{
    if (counts_if_kept(counts, index))
        ids_remove(counts->kept, index);
    g_free(give_up_block(counts, index));
}

void counts_forget_all(CountCache *counts)
{
    for (uint32_t i = 0; i < counts->kept->len; i++)
        g_free(give_up_block(counts, ids_at(counts->kept, i)));
    g_array_set_size(counts->kept, 0);
}

static int32_t *find_block(const Allocator *allocator, DataId index)
{
    CountCache *counts = allocator->counts;
    if (counts->kept->len * block_bytes(allocator) < counts->most_bytes) {
        ids_add(counts->kept, index);
        return g_malloc(block_bytes(allocator));
    }
    counts->next %= counts->kept->len;
    DataId *oldest = &g_array_index(counts->kept, DataId, counts->next++);
    int32_t *block = give_up_block(counts, *oldest);
    *oldest = index;
    return block;
}

const IndexCounts *counts_take(const Allocator *allocator, DataId id)
{
    IndexCounts *counts = slot_of(allocator->counts, id);
    *counts = in_block(allocator, memset(find_block(allocator, id), 0, block_bytes(allocator)));
    const IndexMetadata *index = index_at(allocator, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        EACH_ROUTING (allocator, shard, copy) {
            NodeId node = copy->state == STARTED || copy->state == INITIALIZING ? copy->node : ID_NONE;
            if (node != ID_NONE)
                counts->routed[node]++;
            node = copy->model_node == ID_NONE ? node : copy->model_node;
            if (node != ID_NONE) {
                counts->copies[node]++;
                counts->primaries[node] += copy->primary;
            }
        }
    }
    return counts;
}
