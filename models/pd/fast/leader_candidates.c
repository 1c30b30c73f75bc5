#include "models/pd/fast/leader_candidates.h"

#include "models/pd/core/fetch.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store_bits.h"
#include "models/pd/filter/region_filter.h"
#include "models/pd/schedulers/balance_leader.h"

/* To one store. They are counted only once it has been asked about. */
typedef struct {
    uint32_t *counts; /* by the leader's store */
    uint64_t *any;    /* a bit for each count above 0 */
} Offers;

enum { MOST_CHANGED = 16 };

struct LeaderCandidates {
    GArray *offers; /* by store; empty while no peer is followed */
    /* Not looked at yet, as an operator changes a region several times in quick succession. */
    ShardId changed[MOST_CHANGED];
    uint32_t changed_count;
    bool news;
};

static void clear_offers(void *item)
{
    g_free(((Offers *)item)->counts);
    g_free(((Offers *)item)->any);
}

LeaderCandidates *leader_candidates_new(void)
{
    LeaderCandidates *candidates = g_new0(LeaderCandidates, 1);
    candidates->offers = g_array_new(FALSE, TRUE, sizeof(Offers));
    g_array_set_clear_func(candidates->offers, clear_offers);
    return candidates;
}

void leader_candidates_free(LeaderCandidates *candidates)
{
    g_array_unref(candidates->offers);
    g_free(candidates);
}

void leader_candidates_add_store(LeaderCandidates *candidates)
{
    uint32_t stores = candidates->offers->len;
    if (stores > 0)
        g_array_set_size(g_array_set_size(candidates->offers, 0), stores + 1);
    candidates->news = true;
}

void leader_candidates_reset(LeaderCandidates *candidates)
{
    g_array_set_size(candidates->offers, 0);
    candidates->changed_count = 0;
    candidates->news = true;
}

static void count_offer(LeaderCandidates *candidates, NodeId taker, NodeId leader, int sign)
{
    const Offers *offers = &g_array_index(candidates->offers, Offers, taker);
    if (!offers->counts || leader == ID_NONE)
        return;
    offers->counts[leader] += (uint32_t)sign;
    if (offers->counts[leader] != (sign > 0))
        return;
    bits_flip(offers->any, leader);
    candidates->news = true;
}

/* A peer's own hint is the store whose lead it could take. One from before a reset is replaced while nothing is
 * counted. */
static void set_offer(LeaderCandidates *candidates, const PdCluster *pd, const Peer *peer, NodeId leader)
{
    NodeId *offered_by = &g_array_index(pd->peers, Peer, peer_id(pd, peer)).hint;
    if (*offered_by == leader)
        return;
    count_offer(candidates, peer->store, *offered_by, -1);
    count_offer(candidates, peer->store, leader, 1);
    *offered_by = leader;
}

void leader_candidates_drop(LeaderCandidates *candidates, const PdCluster *pd, PeerId peer)
{
    if (candidates->offers->len > 0)
        set_offer(candidates, pd, peer_at(pd, peer), ID_NONE);
}

static void set_hint(const PdCluster *pd, const Peer *peer, PeerList list, uint32_t hint)
{
    store_at(pd, peer->store)->peers[list].items[peer->position].hint = hint;
}

static uint32_t with_taker(uint32_t hint, NodeId taker)
{
    return hint >> 16 == NO_TAKER && taker < NO_TAKER ? hint << 16 | taker : NO_HINT;
}

static void look_at(LeaderCandidates *candidates, const PdCluster *pd, ShardId region)
{
    if (!region_exists(pd, region))
        return;
    Fit fit;
    bool can_change = balance_leader_may_change(pd, region, &fit);
    const Peer *leader = peer_at(pd, region_at(pd, region)->leader);
    bool is_healthy = can_change || filter_region_healthy(pd, region, false);
    uint32_t takers = is_healthy ? (uint32_t)NO_TAKER << 16 | NO_TAKER : NO_HINT;
    EACH_PEER (pd, region, peer) {
        bool takes = can_change && balance_leader_may_take_over(&fit, peer);
        NodeId offer = takes ? leader->store : ID_NONE;
        set_offer(candidates, pd, peer, offer);
        if (takes)
            takers = with_taker(takers, peer->store);
        if (!peer->learner && peer != leader)
            set_hint(pd, peer, FOLLOWERS, takes ? offer : is_healthy ? TAKES_NONE : NO_HINT);
    }
    if (leader && !leader->learner)
        set_hint(pd, leader, LEADERS, takers);
}

static void fetch_counts(const LeaderCandidates *candidates, const PdCluster *pd, ShardId region)
{
    NodeId leader = region_leader(pd, region);
    EACH_PEER (pd, region, peer) {
        const uint32_t *counts = g_array_index(candidates->offers, Offers, peer->store).counts;
        if (counts && leader != ID_NONE)
            FETCH_AHEAD(&counts[leader]);
    }
}

static void look_at_changed(LeaderCandidates *candidates, const PdCluster *pd)
{
    for (uint32_t i = 0; i < candidates->changed_count; i++)
        look_at(candidates, pd, candidates->changed[i]);
    candidates->changed_count = 0;
}

void leader_candidates_follow(LeaderCandidates *candidates, const PdCluster *pd, ShardId region)
{
    if (candidates->offers->len == 0)
        return;
    for (uint32_t i = candidates->changed_count; i-- > 0;)
        if (candidates->changed[i] == region)
            return;
    if (candidates->changed_count == MOST_CHANGED)
        look_at_changed(candidates, pd);
    candidates->changed[candidates->changed_count++] = region;
    fetch_counts(candidates, pd, region);
}

bool leader_candidates_refresh(LeaderCandidates *candidates, const PdCluster *pd)
{
    look_at_changed(candidates, pd);
    bool news = candidates->news;
    candidates->news = false;
    return news;
}

const uint64_t *leader_candidates_to(LeaderCandidates *candidates, const PdCluster *pd, NodeId store)
{
    if (candidates->offers->len == 0) {
        g_array_set_size(candidates->offers, pd->stores->len);
        for (ShardId region = 0; region < pd->regions->len; region++)
            look_at(candidates, pd, region);
    }
    Offers *offers = &g_array_index(candidates->offers, Offers, store);
    if (offers->counts)
        return offers->any;
    *offers = (Offers){ g_new0(uint32_t, pd->stores->len), g_new0(uint64_t, bits_words(pd->stores->len)) };
    const PeerSlots *followers = &store_at(pd, store)->peers[FOLLOWERS];
    for (uint32_t position = 0; position < followers->len; position++)
        if (followers->items[position].hint != TAKES_NONE)
            count_offer(candidates, store, followers->items[position].hint, 1);
    return offers->any;
}
