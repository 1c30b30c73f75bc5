#include "models/pd/fast/fast_balance_leader.h"

#include "models/pd/core/fetch.h"

enum { SLOTS_AHEAD = 16 };

static bool is_doomed(const StoreRanking *ranking, NodeId store, int direction, uint32_t hint)
{
    if (hint == NO_HINT)
        return false;
    if (direction == INTO)
        return !balancer_should_balance(ranking, hint, store);
    NodeId first = hint >> 16;
    NodeId second = hint & UINT16_MAX;
    return (first == NO_TAKER || !balancer_should_balance(ranking, store, first)) &&
           (second == NO_TAKER || !balancer_should_balance(ranking, store, second));
}

/* A slot with a hint holds a healthy region, so that the draw would end with this pick. */
static bool skip_draw(const LeaderBatch *batch, NodeId store, int direction, CounterRng *rng)
{
    const GArray *slots = store_at(batch->pd, store)->peers[direction == OUT_OF ? LEADERS : FOLLOWERS];
    CounterRng ahead = *rng;
    if (slots->len == 0 || !is_doomed(batch->ranking, store, direction,
                                      g_array_index(slots, PeerSlot, counter_rng_below(&ahead, slots->len)).hint))
        return false;
    *rng = ahead;
    return true;
}

/* A round waits mostly for the slots that it picks to come from memory, so the first ones are asked for together. */
static void fetch_slots(const LeaderSearch *search, const PdCluster *pd, uint32_t round)
{
    const LeaderBatch batch = { .rng = counter_rng_now(pd, FOR_LEADER, round) };
    for (int direction = OUT_OF; direction <= INTO; direction++) {
        const GArray *visits = search->visits[direction];
        for (uint32_t i = 0; i < MIN(visits->len, SLOTS_AHEAD); i++) {
            NodeId store = g_array_index(visits, Visit, i).store;
            const GArray *slots = store_at(pd, store)->peers[direction == OUT_OF ? LEADERS : FOLLOWERS];
            CounterRng rng = balance_leader_rng(&batch, store, direction);
            if (slots->len > 0)
                FETCH_AHEAD(&g_array_index(slots, PeerSlot, counter_rng_below(&rng, slots->len)));
        }
    }
}

static bool visit(LeaderSearch *search, LeaderBatch *batch, NodeId store, int direction)
{
    bool fruitful = false;
    if (leader_search_is_hopeful(search, store, direction)) {
        CounterRng rng = balance_leader_rng(batch, store, direction);
        for (uint32_t retry = 0; !fruitful && retry < search->cache.quotas->data[store]; retry++)
            fruitful = !skip_draw(batch, store, direction, &rng) && balance_leader_try(batch, store, direction, &rng);
    }
    score_cache_note_visit(&search->cache, store, fruitful);
    search->is_listed &= !fruitful;
    return fruitful;
}

/* The first of the visits from `position` on. */
static uint32_t next_visit(const GArray *visits, uint32_t position)
{
    uint32_t next = 0;
    while (next < visits->len && g_array_index(visits, Visit, next).position < position)
        next++;
    return next;
}

/* The two lists take turns, and one moves on whenever a visit is fruitless. */
static void visit_in_turns(LeaderSearch *search, LeaderBatch *batch)
{
    GArray *const *visits = search->visits;
    uint32_t starts[] = { 0, 0 };
    uint32_t next[] = { 0, 0 };
    for (int leading = OUT_OF;;) {
        uint32_t turns[DIRECTIONS];
        for (int side = OUT_OF; side <= INTO; side++)
            turns[side] =
                next[side] < visits[side]->len
                    ? 2 * (g_array_index(visits[side], Visit, next[side]).position - starts[side]) + (side != leading)
                    : UINT32_MAX;
        int side = turns[INTO] < turns[OUT_OF];
        if (turns[side] == UINT32_MAX)
            return;
        Visit turn = g_array_index(visits[side], Visit, next[side]++);
        if (!visit(search, batch, turn.store, side))
            continue;
        if (balance_leader_is_full(batch))
            return;
        /* Even if no hope is left, the other visits attenuate their stores' quotas. */
        leader_search_refresh(search, batch->pd, batch->ranking->tolerant_resource);
        leader_search_list_visits(search);
        starts[!side] += turn.position - starts[side] + (side != leading);
        starts[side] = turn.position;
        leading = !side;
        for (side = OUT_OF; side <= INTO; side++)
            next[side] = next_visit(visits[side], starts[side]);
    }
}

Round leader_search_round(LeaderSearch *search, PdCluster *pd, uint32_t round)
{
    /* A round that follows a miss finds the stores as that one did. */
    if (round % ROUNDS == 0 && !leader_search_refresh(search, pd, balance_leader_tolerant_resource(pd))) {
        score_cache_note_misses(&search->cache, search->cache.ranking.count, 0, ROUNDS);
        return ROUND_NOTHING;
    }
    LeaderBatch batch = { .pd = pd, .ranking = &search->cache.ranking, .rng = counter_rng_now(pd, FOR_LEADER, round) };
    leader_search_list_visits(search);
    /* Most rounds miss, and the next then visits the same stores. */
    if (round % ROUNDS == 0)
        fetch_slots(search, pd, round);
    if ((round + 1) % ROUNDS != 0)
        fetch_slots(search, pd, round + 1);
    visit_in_turns(search, &batch);
    return batch.made > 0 ? ROUND_FOUND : ROUND_MISSED;
}
