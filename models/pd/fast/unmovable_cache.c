#include "models/pd/fast/unmovable_cache.h"

#include "models/pd/core/region.h"

/* Past this many changes it is no dearer to prove it again. */
enum { MOST_CHANGES = 4096 };

void unmovable_cache_forget(Reach *reach)
{
    g_clear_pointer(&reach->barren, g_free);
    g_clear_pointer(&reach->changed, g_array_unref);
}

void unmovable_cache_note_change(Reach *reach, ShardId region)
{
    if (!reach->barren || (reach->changed->len > 0 && ids_at(reach->changed, reach->changed->len - 1) == region))
        return;
    ids_add(reach->changed, region);
    if (reach->changed->len > MOST_CHANGES)
        unmovable_cache_forget(reach);
}

static bool disproves(const Pd *pd, ShardId region, NodeId store, const GArray *others, Movable *movable)
{
    return region < pd->regions->len && region_exists(pd, region) && region_peer_on(pd, region, store) &&
           movable(pd, region, store, others);
}

static void review_changes(Reach *reach, const Pd *pd, NodeId store, Movable *movable)
{
    if (!reach->barren || reach->changed->len == 0)
        return;
    g_autoptr(GArray) barren = ids_new();
    for (NodeId other = 0; other < pd->stores->len; other++)
        if (reach->barren[other])
            ids_add(barren, other);
    for (uint32_t i = 0; i < reach->changed->len; i++) {
        if (disproves(pd, ids_at(reach->changed, i), store, barren, movable)) {
            unmovable_cache_forget(reach);
            return;
        }
    }
    g_array_set_size(reach->changed, 0);
}

static bool find_witness(Reach *reach, const Pd *pd, NodeId store, const GArray *others, Movable *movable)
{
    if (disproves(pd, reach->witness, store, others, movable))
        return true;
    for (PeerList list = LEADERS; list <= LEARNERS; list++) {
        const GArray *peers = store_at(pd, store)->peers[list];
        for (uint32_t i = 0; i < peers->len; i++) {
            reach->witness = seated_peer(pd, peers, i)->region;
            if (movable(pd, reach->witness, store, others))
                return true;
        }
    }
    return false;
}

bool unmovable_cache_is_possible(Reach *reach, const Pd *pd, NodeId store, const GArray *others, Movable *movable,
                                 bool prove)
{
    review_changes(reach, pd, store, movable);
    uint32_t proved = 0;
    while (reach->barren && proved < others->len && reach->barren[ids_at(others, proved)])
        proved++;
    if (proved == others->len)
        return false;
    if (!prove || find_witness(reach, pd, store, others, movable))
        return true;
    if (!reach->barren) {
        reach->barren = g_new0(bool, pd->stores->len);
        reach->changed = ids_new();
    }
    for (uint32_t i = 0; i < others->len; i++)
        reach->barren[ids_at(others, i)] = true;
    return false;
}
