#include "models/pd/fast/unmovable_cache.h"

#include "models/pd/core/region.h"

/* Past this many changes it is no dearer to prove it again. */
enum { MOST_CHANGES = 4096 };

void unmovable_cache_forget(Unmovable *proof)
{
    g_clear_pointer(&proof->barren, g_free);
    g_clear_pointer(&proof->changed, g_array_unref);
}

void unmovable_cache_note_change(Unmovable *proof, ShardId region)
{
    if (!proof->barren || (proof->changed->len > 0 && ids_at(proof->changed, proof->changed->len - 1) == region))
        return;
    ids_add(proof->changed, region);
    if (proof->changed->len > MOST_CHANGES)
        unmovable_cache_forget(proof);
}

static bool disproves(const PdCluster *pd, ShardId region, NodeId store, const GArray *others, Movable movable)
{
    return region < pd->regions->len && region_exists(pd, region) && region_peer_on(pd, region, store) &&
           movable.test(pd, region, store, others, movable.context);
}

static void review_changes(Unmovable *proof, const PdCluster *pd, NodeId store, Movable movable)
{
    if (!proof->barren || proof->changed->len == 0)
        return;
    g_autoptr(GArray) barren = ids_new();
    for (NodeId other = 0; other < pd->stores->len; other++)
        if (proof->barren[other])
            ids_add(barren, other);
    for (uint32_t i = 0; i < proof->changed->len; i++) {
        if (disproves(pd, ids_at(proof->changed, i), store, barren, movable)) {
            unmovable_cache_forget(proof);
            return;
        }
    }
    g_array_set_size(proof->changed, 0);
}

static bool find_witness(Unmovable *proof, const PdCluster *pd, NodeId store, const GArray *others, Movable movable)
{
    if (disproves(pd, proof->witness, store, others, movable))
        return true;
    for (PeerList list = LEADERS; list <= LEARNERS; list++) {
        const PeerSlots *peers = &store_at(pd, store)->peers[list];
        for (uint32_t i = 0; i < peers->len; i++) {
            proof->witness = peer_in_slot(pd, peers, i)->region;
            if (movable.test(pd, proof->witness, store, others, movable.context))
                return true;
        }
    }
    return false;
}

bool unmovable_cache_is_possible(Unmovable *proof, const PdCluster *pd, NodeId store, const GArray *others,
                                 Movable movable, bool prove)
{
    review_changes(proof, pd, store, movable);
    uint32_t proved = 0;
    while (proof->barren && proved < others->len && proof->barren[ids_at(others, proved)])
        proved++;
    if (proved == others->len)
        return false;
    if (!prove || find_witness(proof, pd, store, others, movable))
        return true;
    if (!proof->barren) {
        proof->barren = g_new0(bool, pd->stores->len);
        proof->changed = ids_new();
    }
    for (uint32_t i = 0; i < others->len; i++)
        proof->barren[ids_at(others, i)] = true;
    return false;
}
