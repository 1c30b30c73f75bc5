#include "models/pd/handovers.h"

#include "models/pd/fit.h"
#include "models/pd/region.h"

bool handover_is_possible(const Pd *pd, const Peer *peer)
{
    NodeId leader = region_leader(pd, peer->region);
    if (peer->learner || leader == ID_NONE || leader == peer->store || region_is_hot(pd, peer->region) ||
        !region_is_healthy(pd, peer->region, false))
        return false;
    Fit fit;
    fit_region(pd, peer->region, &fit);
    return fit_allows_transfer(&fit, peer->store) && fit_rules_let_lead(fit.set, peer->store);
}

void handovers_drop(Handovers *handovers, Peer *peer)
{
    NodeId leader = peer->offered_by;
    if (handovers->counts && leader != ID_NONE && --handovers->counts[leader] == 0)
        handovers->any[leader / 64] &= ~(UINT64_C(1) << leader % 64);
    peer->offered_by = ID_NONE;
}

void handovers_follow(Handovers *handovers, const Pd *pd, Peer *peer)
{
    if (!handovers->counts)
        return;
    handovers_drop(handovers, peer);
    if (!handover_is_possible(pd, peer))
        return;
    NodeId leader = peer->offered_by = region_leader(pd, peer->region);
    handovers->counts[leader]++;
    handovers->any[leader / 64] |= UINT64_C(1) << leader % 64;
}

const uint64_t *handovers_to(Handovers *handovers, const Pd *pd, NodeId store)
{
    if (handovers->counts)
        return handovers->any;
    handovers->counts = g_new0(uint32_t, pd->stores->len);
    handovers->any = g_new0(uint64_t, (pd->stores->len + 63) / 64);
    for (PeerList list = LEADERS; list <= LEARNERS; list++) {
        const GArray *peers = store_at(pd, store)->peers[list];
        for (uint32_t i = 0; i < peers->len; i++) {
            peer_at(pd, ids_at(peers, i))->offered_by = ID_NONE;
            handovers_follow(handovers, pd, peer_at(pd, ids_at(peers, i)));
        }
    }
    return handovers->any;
}

void handovers_forget(Handovers *handovers)
{
    g_clear_pointer(&handovers->counts, g_free);
    g_clear_pointer(&handovers->any, g_free);
}
