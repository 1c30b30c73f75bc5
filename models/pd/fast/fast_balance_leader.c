#include "models/pd/fast/fast_balance_leader.h"

#include "sim/util/each.h"

/* With more visits than this that have hope, few rounds miss. */
enum { MOST_FORESEEN_VISITS = 32 };

static bool is_doomed(const StoreRanking *ranking, NodeId store, int direction, uint32_t hint)
{
    if (hint == NO_HINT)
        return false;
    if (direction == INTO)
        return hint == TAKES_NONE || !balancer_should_balance(ranking, hint, store);
    NodeId first = hint >> 16;
    NodeId second = hint & UINT16_MAX;
    return (first == NO_TAKER || !balancer_should_balance(ranking, store, first)) &&
           (second == NO_TAKER || !balancer_should_balance(ranking, store, second));
}

static const PeerSlots *slots_drawn(const PdCluster *pd, NodeId store, int direction)
{
    return &store_at(pd, store)->peers[direction == OUT_OF ? LEADERS : FOLLOWERS];
}

/* A slot with a hint holds a healthy region, so that the draw would end with this pick. */
static bool skip_draw(const LeaderBatch *batch, NodeId store, int direction, CounterRng *rng)
{
    const PeerSlots *slots = slots_drawn(batch->pd, store, direction);
    CounterRng ahead = *rng;
    if (slots->len == 0 ||
        !is_doomed(batch->ranking, store, direction, slots->items[counter_rng_below(&ahead, slots->len)].hint))
        return false;
    *rng = ahead;
    return true;
}

typedef struct {
    NodeId store;
    int direction;
    const PeerSlot *picks[ROUNDS]; /* the first of its visit in each round */
} Foreseen;

/* A bit for each round of the firing in which every visit's first draw is doomed. The slots come from memory together,
 * where the rounds would wait for them one by one. */
static unsigned foresee_misses(const LeaderSearch *search, const PdCluster *pd, uint32_t first_round)
{
    CounterRng rounds[ROUNDS];
    for (uint32_t i = 0; i < ROUNDS; i++)
        rounds[i] = counter_rng_now(pd, FOR_LEADER, first_round + i);
    Foreseen all[MOST_FORESEEN_VISITS];
    Foreseen *end = all;
    for (int direction = OUT_OF; direction <= INTO; direction++) {
        EACH_ITEM (search->visits[direction], const Visit, visit) {
            if (!leader_search_is_hopeful(search, visit->store, direction))
                continue;
            const PeerSlots *slots = slots_drawn(pd, visit->store, direction);
            if (end == all + MOST_FORESEEN_VISITS || slots->len == 0)
                return 0;
            end->store = visit->store;
            end->direction = direction;
            for (uint32_t i = 0; i < ROUNDS; i++) {
                CounterRng rng = balance_leader_rng(rounds[i], 0, visit->store, direction);
                end->picks[i] = &slots->items[counter_rng_below(&rng, slots->len)];
                __builtin_prefetch(end->picks[i]);
            }
            end++;
        }
    }
    unsigned misses = (1U << ROUNDS) - 1;
    for (const Foreseen *visit = all; visit < end; visit++)
        for (uint32_t i = 0; i < ROUNDS; i++)
            if (!is_doomed(&search->cache.ranking, visit->store, visit->direction, visit->picks[i]->hint))
                misses &= ~(1U << i);
    return misses;
}

/* Then no visit draws twice, and none that misses changes a quota. */
static bool quotas_are_spent(const LeaderSearch *search)
{
    for (int direction = OUT_OF; direction <= INTO; direction++)
        EACH_ITEM (search->visits[direction], const Visit, visit)
            if (search->cache.quotas->data[visit->store] > 1)
                return false;
    return true;
}

static bool visit(LeaderSearch *search, LeaderBatch *batch, NodeId store, int direction)
{
    bool fruitful = false;
    if (leader_search_is_hopeful(search, store, direction)) {
        CounterRng rng = balance_leader_rng(batch->rng, batch->made, store, direction);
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
    if (round % ROUNDS == 0) {
        if (!leader_search_refresh(search, pd, balance_leader_tolerant_resource(pd))) {
            score_cache_note_misses(&search->cache, search->cache.ranking.count, 0, ROUNDS);
            return ROUND_NOTHING;
        }
        leader_search_list_visits(search);
        search->foreseen_misses = foresee_misses(search, pd, round);
    }
    if (search->foreseen_misses >> round % ROUNDS & 1 && quotas_are_spent(search))
        return ROUND_MISSED;
    LeaderBatch batch = { .pd = pd, .ranking = &search->cache.ranking, .rng = counter_rng_now(pd, FOR_LEADER, round) };
    visit_in_turns(search, &batch);
    return batch.made > 0 ? ROUND_FOUND : ROUND_MISSED;
}
