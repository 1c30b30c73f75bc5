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

static bool visit(Batch *batch, NodeId store, int direction)
{
    Standing *standing = standing_of(batch->balancer, store);
    bool fruitful = false;
    if (batch->hopeful[direction][store] || batch->pd->profile->never_rests) {
        Dice dice = dice_with(batch->dice, (uint64_t)store << 8 | batch->made << 1 | (unsigned)direction);
        for (uint32_t try = 0; !fruitful && try < standing->quota; try++) {
            ShardId region =
                scheduler_draw(batch->pd, store, direction == OUT_OF ? LEADERS : FOLLOWERS, &dice, passes_draw);
            fruitful = region != ID_NONE && !is_in_batch(batch, region) &&
                       (direction == OUT_OF ? transfer_to_lowest(batch, region) : transfer(batch, region, store));
        }
    }
    standing_note_visit(standing, fruitful);
    return fruitful;
}

/* The sources from the highest score down, and the targets from the lowest up. Among equals the higher id is first. */
static void list_stores(const Pd *pd, Balancer *balancer)
{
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
        list_stores(pd, balancer);
    const GArray *lists[] = { balancer->sources, balancer->targets };
    uint32_t places[] = { 0, 0 };
    for (int direction = OUT_OF; places[OUT_OF] < lists[OUT_OF]->len || places[INTO] < lists[INTO]->len;
         direction = !direction) {
        if (places[direction] == lists[direction]->len)
            continue;
        if (!visit(&batch, ids_at(lists[direction], places[direction]), direction))
            places[direction]++;
        else if (batch.made == (uint32_t)pd->settings.leader_batch || !pd->cluster->begun || !find_hope(&batch))
            break;
        else
            list_stores(pd, balancer);
    }
    return batch.made > 0 ? ROUND_FOUND : ROUND_MISSED;
}
