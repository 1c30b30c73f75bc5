#include "models/cluster/probes/copysets.h"

#include "sim/kernel/random.h"

enum { FETCHED_AHEAD = 16 };

/* A set stands for the sum of its nodes' hashes, which needs no sorting. Two of a million sets share a sum in one run
 * of 30 million. */
void copysets_count(const Cluster *cluster)
{
    uint32_t shards = cluster->shards->len;
    g_autofree uint64_t *sums = g_new0(uint64_t, shards + FETCHED_AHEAD);
    for (CopyId id = 0; id < cluster->copies->len; id++) {
        const Copy *copy = cluster_copy(cluster, id);
        if (copy->state == COPY_SERVING)
            sums[copy->shard] += random_mix(copy->node);
    }
    size_t mask = ((size_t)1 << g_bit_storage(shards + shards / 2)) - 1, distinct = 0;
    g_autofree uint64_t *seen = g_new0(uint64_t, mask + 1);
    for (ShardId id = 0; id < shards; id++) {
        __builtin_prefetch(&seen[sums[id + FETCHED_AHEAD] & mask]);
        size_t slot = sums[id] & mask;
        while (seen[slot] != 0 && seen[slot] != sums[id])
            slot = (slot + 1) & mask;
        distinct += seen[slot] != sums[id];
        seen[slot] = sums[id];
    }
    cluster->record->totals.copysets = (double)distinct;
}
