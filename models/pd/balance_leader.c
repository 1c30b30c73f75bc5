/* The scheduler of scheduler.h that evens out the stores' leaders (balanceLeaderScheduler). */
#include "models/cluster/recorder.h"
#include "models/pd/operator.h"
#include "models/pd/region.h"
#include "models/pd/scheduler.h"
#include "models/pd/store.h"

enum { DEFAULT_MARGIN = 5 };

typedef struct {
    Pd *pd;
    Balancer *balancer;
    Dice dice;
    bool *hopeful[2]; /* by store: whether a draw could succeed out of it, and into it */
    ShardId batch[16];
    uint32_t made;
} Batch;

enum { OUT_OF, INTO };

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

static bool is_source(const Store *store)
{
    return !(store->flags & NO_LEADER_SOURCE) && !store_is_set_aside(store);
}

static bool is_target(const Store *store)
{
    return !(store->flags & (NO_LEADER_TARGET | STORE_SPECIAL));
}

static bool passes_test(const Batch *batch, NodeId source, NodeId target)
{
    return standing_of(batch->balancer, source)->source_test > standing_of(batch->balancer, target)->target_test;
}

static bool passes_draw(const Pd *pd, ShardId region, G_GNUC_UNUSED PeerList list)
{
    return region_is_healthy(pd, region, false);
}

static bool transfer(Batch *batch, ShardId region, NodeId target)
{
    Pd *pd = batch->pd;
    NodeId source = region_leader(pd, region);
    Plan plan;
    plan_start(&plan, region, KIND_LEADER, PRIORITY_MEDIUM);
    if (source == ID_NONE || !is_target(store_at(pd, target)) || !passes_test(batch, source, target) ||
        !handover_is_possible(pd, region_peer_on(pd, region, target)) || !plan_transfer(pd, &plan, target))
        return false;
    const char *reason =
        !pd->cluster->begun
            ? ""
            : recorder_reason(pd->cluster,
                              "balance-leader: the scores are %g and %g, past a margin of %" G_GINT64_FORMAT " each",
                              leader_score(pd, source, 0), leader_score(pd, target, 0), batch->balancer->margin);
    if (batch->made < (uint32_t)pd->settings.most_waiting)
        operator_submit(pd, &plan, reason);
    batch->batch[batch->made++] = region;
    return true;
}

static bool transfer_to_lowest(Batch *batch, ShardId region)
{
    StoreSet followers = { .count = 0 };
    EACH_PEER (batch->pd, region, peer) {
        uint32_t place = followers.count++;
        double score = standing_of(batch->balancer, peer->store)->score;
        for (; place > 0 && standing_of(batch->balancer, followers.stores[place - 1])->score > score; place--)
            followers.stores[place] = followers.stores[place - 1];
        followers.stores[place] = peer->store;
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

/* A follower that could take over says so itself, which spares the look at its region. */
static ShardId draw(const Batch *batch, NodeId store, int direction, Dice *dice)
{
    const Pd *pd = batch->pd;
    const GArray *followers = store_at(pd, store)->peers[FOLLOWERS];
    if (direction == INTO && standing_of(batch->balancer, store)->handovers.counts && followers->len > 0) {
        Dice ahead = *dice;
        const Peer *peer = peer_at(pd, ids_at(followers, dice_below(&ahead, followers->len)));
        if (peer->offered_by != ID_NONE) {
            *dice = ahead;
            return passes_test(batch, peer->offered_by, store) ? peer->region : ID_NONE;
        }
    }
    return scheduler_draw(pd, store, direction == OUT_OF ? LEADERS : FOLLOWERS, dice, passes_draw);
}

static bool visit(Batch *batch, NodeId store, int direction)
{
    Standing *standing = standing_of(batch->balancer, store);
    bool fruitful = false;
    if (batch->hopeful[direction][store] || batch->pd->profile->never_rests) {
        Dice dice = dice_with(batch->dice, (uint64_t)store << 8 | batch->made << 1 | (unsigned)direction);
        for (uint32_t try = 0; !fruitful && try < standing->quota; try++) {
            ShardId region = draw(batch, store, direction, &dice);
            fruitful = region != ID_NONE && !is_in_batch(batch, region) &&
                       (direction == OUT_OF ? transfer_to_lowest(batch, region) : transfer(batch, region, store));
        }
    }
    standing_note_visit(standing, fruitful);
    return fruitful;
}

/* A visit has an effect only if it draws, or lowers a quota. */
static void note_worthwhile(const Batch *batch, int direction, const GArray *stores)
{
    GArray *places = g_array_set_size(batch->balancer->worth_a_visit[direction], stores->len);
    uint32_t count = 0;
    for (uint32_t place = 0; place < stores->len; place++) {
        NodeId store = ids_at(stores, place);
        g_array_index(places, uint32_t, count) = place;
        count += batch->hopeful[direction][store] || standing_of(batch->balancer, store)->quota > 1 ||
                 batch->pd->profile->never_rests;
    }
    g_array_set_size(places, count);
}

/* The sources from the highest score down, and the targets from the lowest up. Among equals the higher id is first. */
static void list_stores(const Batch *batch)
{
    const Pd *pd = batch->pd;
    Balancer *balancer = batch->balancer;
    balancer_sort(balancer);
    const GArray *order = balancer->order;
    NodeId *sources = &g_array_index(g_array_set_size(balancer->sources, order->len), NodeId, 0);
    NodeId *targets = &g_array_index(g_array_set_size(balancer->targets, order->len), NodeId, 0);
    uint32_t source_count = 0;
    uint32_t target_count = 0;
    for (uint32_t i = 0; i < order->len; i++)
        if (is_source(store_at(pd, ids_at(order, i))))
            sources[source_count++] = ids_at(order, i);
    for (uint32_t end = order->len, first = end; end > 0; end = first) {
        double score = standing_of(balancer, ids_at(order, end - 1))->score;
        while (first > 0 && standing_of(balancer, ids_at(order, first - 1))->score == score)
            first--;
        for (uint32_t i = first; i < end; i++)
            if (is_target(store_at(pd, ids_at(order, i))))
                targets[target_count++] = ids_at(order, i);
    }
    g_array_set_size(balancer->sources, source_count);
    g_array_set_size(balancer->targets, target_count);
    note_worthwhile(batch, OUT_OF, balancer->sources);
    note_worthwhile(batch, INTO, balancer->targets);
}

/* Scores the stores, and marks those whose draws could succeed. False if there are none. */
static bool find_hope(Batch *batch)
{
    const Pd *pd = batch->pd;
    Balancer *balancer = batch->balancer;
    double best_source = -INFINITY;
    double best_target = INFINITY;
    for (NodeId id = 0; id < pd->stores->len; id++) {
        Standing *standing = standing_of(balancer, id);
        int64_t influence = influence_on(pd, id);
        standing->score = leader_score(pd, id, influence);
        standing->source_test = leader_score(pd, id, -llabs(influence) - balancer->margin);
        standing->target_test = leader_score(pd, id, llabs(influence) + balancer->margin);
        batch->hopeful[OUT_OF][id] = batch->hopeful[INTO][id] = false;
        best_source = MAX(best_source, standing->source_test);
        if (standing->target_test < best_target && is_target(store_at(pd, id)))
            best_target = standing->target_test;
    }
    if (best_source <= best_target)
        return false;
    uint32_t words = (pd->stores->len + 63) / 64;
    g_autofree uint64_t *strong = g_new0(uint64_t, words);
    for (NodeId id = 0; id < pd->stores->len; id++)
        strong[id / 64] |= (uint64_t)(standing_of(balancer, id)->source_test > best_target) << id % 64;
    bool any = false;
    for (NodeId id = 0; id < pd->stores->len; id++) {
        Standing *target = standing_of(balancer, id);
        if (target->target_test >= best_source || !is_target(store_at(pd, id)))
            continue;
        const uint64_t *offers = handovers_to(&target->handovers, pd, id);
        for (uint32_t word = 0; word < words; word++) {
            for (uint64_t bits = offers[word] & strong[word]; bits; bits &= bits - 1) {
                NodeId source = 64 * word + (uint32_t)__builtin_ctzll(bits);
                if (standing_of(balancer, source)->source_test > target->target_test)
                    any = batch->hopeful[OUT_OF][source] = batch->hopeful[INTO][id] = true;
            }
        }
    }
    return any;
}

/* The first of the worthwhile places from `place` on. */
static uint32_t next_to_visit(const Batch *batch, int direction, uint32_t place)
{
    const GArray *places = batch->balancer->worth_a_visit[direction];
    uint32_t low = 0;
    for (uint32_t high = places->len; low < high;) {
        uint32_t middle = (low + high) / 2;
        low = ids_at(places, middle) < place ? middle + 1 : low;
        high = ids_at(places, middle) < place ? high : middle;
    }
    return low;
}

/* The two lists take turns, and one moves on whenever a visit is fruitless. */
static void visit_in_turns(Batch *batch)
{
    Balancer *balancer = batch->balancer;
    const GArray *lists[] = { balancer->sources, balancer->targets };
    uint32_t starts[] = { 0, 0 };
    uint32_t next[] = { 0, 0 };
    for (int leading = OUT_OF;;) {
        uint32_t turns[2];
        for (int side = OUT_OF; side <= INTO; side++) {
            const GArray *places = balancer->worth_a_visit[side];
            turns[side] = next[side] < places->len ? 2 * (ids_at(places, next[side]) - starts[side]) + (side != leading)
                                                   : UINT32_MAX;
        }
        int side = turns[INTO] < turns[OUT_OF];
        if (turns[side] == UINT32_MAX)
            return;
        uint32_t place = ids_at(balancer->worth_a_visit[side], next[side]++);
        if (!visit(batch, ids_at(lists[side], place), side))
            continue;
        if (batch->made == (uint32_t)batch->pd->settings.leader_batch || !batch->pd->cluster->begun ||
            !find_hope(batch))
            return;
        list_stores(batch);
        starts[!side] += place - starts[side] + (side != leading);
        starts[side] = place;
        leading = !side;
        for (side = OUT_OF; side <= INTO; side++)
            next[side] = next_to_visit(batch, side, starts[side]);
    }
}

Round balance_leader_round(Pd *pd, uint32_t round)
{
    Balancer *balancer = balancer_of(pd, BALANCE_LEADER);
    double ratio = pd->settings.tolerant_ratio;
    balancer->margin = by_size(pd) ? scheduler_size_margin(pd) : ratio == 0 ? DEFAULT_MARGIN : (int64_t)ratio;
    bool *hopeful = &g_array_index(g_array_set_size(balancer->hopeful, 2 * pd->stores->len), bool, 0);
    Batch batch = { pd, balancer, dice_now(pd, FOR_LEADER, round), { hopeful, hopeful + pd->stores->len }, { 0 }, 0 };
    /* A round that follows a miss finds the stores as that one did. */
    bool is_first = round % ROUNDS == 0;
    if (is_first && !find_hope(&batch)) {
        /* As ten fruitless rounds would leave them. */
        for (NodeId id = 0; id < pd->stores->len; id++)
            if (is_source(store_at(pd, id)))
                standing_of(balancer, id)->quota = 1;
        return ROUND_NOTHING;
    }
    if (is_first)
        list_stores(&batch);
    visit_in_turns(&batch);
    return batch.made > 0 ? ROUND_FOUND : ROUND_MISSED;
}
