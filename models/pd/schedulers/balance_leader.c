#include "models/pd/schedulers/balance_leader.h"

#include "models/cluster/probes/recorder.h"
#include "models/pd/core/fetch.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/fast/leader_candidates.h"
#include "models/pd/fast/leader_search.h"
#include "models/pd/operator/operator.h"
#include "models/pd/schedulers/balancer.h"

enum { DEFAULT_TOLERANT_LEADERS = 5, SLOTS_AHEAD = 8 };

typedef struct {
    Pd *pd;
    PdBalancer *balancer;
    LeaderSearch *search;
    GArray *const *visits;
    CounterRng rng;
    ShardId batch[16];
    uint32_t made;
} Batch;

static bool by_size(const Pd *pd)
{
    return pd->settings.leader_policy == LEADERS_BY_SIZE;
}

static int64_t influence_on(const Pd *pd, NodeId store)
{
    return by_size(pd) ? store_at(pd, store)->influence.leader_mib : store_at(pd, store)->influence.leaders;
}

static double leader_score(const Pd *pd, NodeId id, int64_t delta)
{
    const Store *store = store_at(pd, id);
    int64_t amount = by_size(pd) ? store->leader_mib : store->peers[LEADERS]->len;
    return score_weighted((double)(amount + delta), store->settings.leader_weight);
}

/* A target may draw a leader off any store, whatever its state. */
static void appraise(const Pd *pd, NodeId id, int64_t tolerant_resource, StoreScore *score)
{
    const Store *store = store_at(pd, id);
    bool takes = !(store->flags & (NO_LEADER_TARGET | STORE_SPECIAL));
    int64_t influence = influence_on(pd, id);
    score->score = leader_score(pd, id, influence);
    score->source_test = leader_score(pd, id, -llabs(influence) - tolerant_resource);
    score->target_test = takes ? leader_score(pd, id, llabs(influence) + tolerant_resource) : INFINITY;
    score->gives_ns = !(store->flags & NO_LEADER_SOURCE) && !store_is_set_aside(store) ? 0 : SIM_NEVER;
    score->takes_ns = takes ? 0 : SIM_NEVER;
}

static bool transfer(Batch *batch, ShardId region, NodeId target)
{
    Pd *pd = batch->pd;
    NodeId source = region_leader(pd, region);
    if (source == ID_NONE || !balancer_should_balance(batch->balancer, source, target) ||
        !leader_transfer_is_possible(pd, region_peer_on(pd, region, target)))
        return false;
    OperatorBuilder builder;
    builder_start(&builder, region, KIND_LEADER, PRIORITY_MEDIUM);
    if (!builder_transfer(pd, &builder, target))
        return false;
    const char *reason =
        !pd->cluster->begun
            ? ""
            : recorder_reason(
                  pd->cluster, "balance-leader: the scores are %g and %g, past a margin of %" G_GINT64_FORMAT " each",
                  leader_score(pd, source, 0), leader_score(pd, target, 0), batch->balancer->tolerant_resource);
    if (batch->made < (uint32_t)pd->settings.most_waiting)
        operator_submit(pd, &builder, reason);
    batch->batch[batch->made++] = region;
    return true;
}

static bool transfer_to_lowest(Batch *batch, ShardId region)
{
    StoreSet followers = { .count = 0 };
    EACH_PEER (batch->pd, region, peer) {
        uint32_t position = followers.count++;
        double score = batch->balancer->scores[peer->store].score;
        for (; position > 0 && batch->balancer->scores[followers.stores[position - 1]].score > score; position--)
            followers.stores[position] = followers.stores[position - 1];
        followers.stores[position] = peer->store;
    }
    for (uint32_t i = 0; i < followers.count; i++)
        if (transfer(batch, region, followers.stores[i]))
            return true;
    return false;
}

static bool is_in_batch(const Batch *batch, ShardId region)
{
    for (uint32_t i = 0; i < batch->made; i++)
        if (batch->batch[i] == region)
            return true;
    return false;
}

static bool is_doomed(const Batch *batch, NodeId store, int direction, uint32_t hint)
{
    if (hint == NO_HINT)
        return false;
    if (direction == INTO)
        return !balancer_should_balance(batch->balancer, hint, store);
    NodeId first = hint >> 16;
    NodeId second = hint & UINT16_MAX;
    return (first == NO_TAKER || !balancer_should_balance(batch->balancer, store, first)) &&
           (second == NO_TAKER || !balancer_should_balance(batch->balancer, store, second));
}

/* A seat with a hint holds a healthy region, so that the draw would end with this pick. */
static ShardId draw(const Batch *batch, NodeId store, int direction, CounterRng *rng)
{
    PeerList list = direction == OUT_OF ? LEADERS : FOLLOWERS;
    const GArray *slots = store_at(batch->pd, store)->peers[list];
    CounterRng ahead = *rng;
    if (slots->len == 0 || batch->pd->profile->never_rests ||
        !is_doomed(batch, store, direction, g_array_index(slots, PeerSlot, counter_rng_below(&ahead, slots->len)).hint))
        return balancer_draw(batch->pd, store, list, rng, balancer_draws_healthy);
    *rng = ahead;
    return ID_NONE;
}

static CounterRng counter_rng_for(const Batch *batch, NodeId store, int direction)
{
    return counter_rng_with(batch->rng, (uint64_t)store << 8 | batch->made << 1 | (unsigned)direction);
}

/* A round waits mostly for the seats that it picks to come from memory, so it asks for the first ones together. */
static void fetch_slots(const Batch *batch)
{
    for (int direction = OUT_OF; direction <= INTO; direction++) {
        const GArray *visits = batch->visits[direction];
        for (uint32_t i = 0; i < MIN(visits->len, SLOTS_AHEAD); i++) {
            NodeId store = g_array_index(visits, Visit, i).store;
            const GArray *slots = store_at(batch->pd, store)->peers[direction == OUT_OF ? LEADERS : FOLLOWERS];
            CounterRng rng = counter_rng_for(batch, store, direction);
            if (slots->len > 0)
                FETCH_AHEAD(&g_array_index(slots, PeerSlot, counter_rng_below(&rng, slots->len)));
        }
    }
}

static bool visit(Batch *batch, NodeId store, int direction)
{
    StoreScore *score = &batch->balancer->scores[store];
    bool fruitful = false;
    if (leader_search_is_hopeful(batch->search, store, direction)) {
        CounterRng rng = counter_rng_for(batch, store, direction);
        for (uint32_t try = 0; !fruitful && try < score->quota; try++) {
            ShardId region = draw(batch, store, direction, &rng);
            fruitful = region != ID_NONE && !is_in_batch(batch, region) &&
                       (direction == OUT_OF ? transfer_to_lowest(batch, region) : transfer(batch, region, store));
        }
    }
    balancer_note_visit(batch->balancer, store, fruitful);
    if (fruitful)
        leader_search_note_success(batch->search);
    return fruitful;
}

static bool find_hope(const Batch *batch, int64_t tolerant_resource)
{
    return leader_search_has_hope(batch->pd, balancer_refresh(batch->balancer, batch->pd, tolerant_resource, appraise));
}

/* The first of the visits from `place` on. */
static uint32_t next_visit(const GArray *visits, uint32_t position)
{
    uint32_t next = 0;
    while (next < visits->len && g_array_index(visits, Visit, next).position < position)
        next++;
    return next;
}

/* The two lists take turns, and one moves on whenever a visit is fruitless. */
static void visit_in_turns(Batch *batch)
{
    GArray *const *visits = batch->visits;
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
        if (!visit(batch, turn.store, side))
            continue;
        if (batch->made == (uint32_t)batch->pd->settings.leader_batch || !batch->pd->cluster->begun ||
            !find_hope(batch, batch->balancer->tolerant_resource))
            return;
        leader_search_visits(batch->pd);
        starts[!side] += turn.position - starts[side] + (side != leading);
        starts[side] = turn.position;
        leading = !side;
        for (side = OUT_OF; side <= INTO; side++)
            next[side] = next_visit(visits[side], starts[side]);
    }
}

static int64_t leader_tolerant_resource(const Pd *pd)
{
    double ratio = pd->settings.tolerant_ratio;
    return by_size(pd) ? balancer_tolerant_resource(pd) : ratio == 0 ? DEFAULT_TOLERANT_LEADERS : (int64_t)ratio;
}

Round balance_leader_round(Pd *pd, uint32_t round)
{
    Batch batch = {
        pd, pd->leader_balancer, pd->leader_search, NULL, counter_rng_now(pd, FOR_LEADER, round), { 0 }, 0
    };
    /* A round that follows a miss finds the stores as that one did. */
    if (round % ROUNDS == 0 && !find_hope(&batch, leader_tolerant_resource(pd))) {
        /* As ten fruitless rounds would leave them. */
        balancer_note_misses(batch.balancer, batch.balancer->count, 0, ROUNDS);
        return ROUND_NOTHING;
    }
    batch.visits = leader_search_visits(pd);
    fetch_slots(&batch);
    visit_in_turns(&batch);
    return batch.made > 0 ? ROUND_FOUND : ROUND_MISSED;
}
