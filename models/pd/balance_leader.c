#include "models/pd/balance_leader.h"

#include "models/cluster/recorder.h"
#include "models/pd/balancer.h"
#include "models/pd/handovers.h"
#include "models/pd/operator.h"
#include "models/pd/region.h"
#include "models/pd/store.h"

enum { DEFAULT_MARGIN = 5, SEATS_AHEAD = 8 };

enum { OUT_OF, INTO, DIRECTIONS };

/* A visit has an effect only if it draws, or lowers a quota. */
typedef struct {
    NodeId store;
    uint32_t place; /* among all sources, or all targets */
} Visit;

/* It holds until a standing changes, or what can be handed over. */
struct LeaderSearch {
    bool has_hope, is_listed;
    GArray *barred[DIRECTIONS];  /* the stores whose state forbids that part */
    GArray *hopeful[DIRECTIONS]; /* uint64_t: a bit for each store whose draws could succeed */
    GArray *strong;              /* the same for those that pass the test against the best target */
    GArray *visits[DIRECTIONS];  /* Visit */
};

typedef struct {
    Pd *pd;
    Balancer *balancer;
    LeaderSearch *search;
    Dice dice;
    ShardId batch[16];
    uint32_t made;
} Batch;

LeaderSearch *leader_search_new(void)
{
    LeaderSearch *search = g_new0(LeaderSearch, 1);
    search->strong = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        search->barred[direction] = ids_new();
        search->hopeful[direction] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        search->visits[direction] = g_array_new(FALSE, FALSE, sizeof(Visit));
    }
    return search;
}

void leader_search_free(LeaderSearch *search)
{
    g_array_unref(search->strong);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        g_array_unref(search->barred[direction]);
        g_array_unref(search->hopeful[direction]);
        g_array_unref(search->visits[direction]);
    }
    g_free(search);
}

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
static void appraise(const Pd *pd, NodeId id, int64_t margin, Standing *standing)
{
    const Store *store = store_at(pd, id);
    bool takes = !(store->flags & (NO_LEADER_TARGET | STORE_SPECIAL));
    int64_t influence = influence_on(pd, id);
    standing->score = leader_score(pd, id, influence);
    standing->source_test = leader_score(pd, id, -llabs(influence) - margin);
    standing->target_test = takes ? leader_score(pd, id, llabs(influence) + margin) : INFINITY;
    standing->gives_ns = !(store->flags & NO_LEADER_SOURCE) && !store_is_set_aside(store) ? 0 : SIM_NEVER;
    standing->takes_ns = takes ? 0 : SIM_NEVER;
}

static bool passes_test(const Batch *batch, NodeId source, NodeId target)
{
    return batch->balancer->standings[source].source_test > batch->balancer->standings[target].target_test;
}

static bool passes_draw(const Pd *pd, ShardId region, G_GNUC_UNUSED PeerList list)
{
    return region_is_healthy(pd, region, false);
}

static bool transfer(Batch *batch, ShardId region, NodeId target)
{
    Pd *pd = batch->pd;
    NodeId source = region_leader(pd, region);
    if (source == ID_NONE || !passes_test(batch, source, target) ||
        !handover_is_possible(pd, region_peer_on(pd, region, target)))
        return false;
    Plan plan;
    plan_start(&plan, region, KIND_LEADER, PRIORITY_MEDIUM);
    if (!plan_transfer(pd, &plan, target))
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
        double score = batch->balancer->standings[peer->store].score;
        for (; place > 0 && batch->balancer->standings[followers.stores[place - 1]].score > score; place--)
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

static bool is_doomed(const Batch *batch, NodeId store, int direction, uint32_t hint)
{
    if (hint == NO_HINT)
        return false;
    if (direction == INTO)
        return !passes_test(batch, hint, store);
    NodeId first = hint >> 16;
    NodeId second = hint & UINT16_MAX;
    return (first == NO_TAKER || !passes_test(batch, store, first)) &&
           (second == NO_TAKER || !passes_test(batch, store, second));
}

/* A seat with a hint holds a healthy region, so that the draw would end with this pick. */
static ShardId draw(const Batch *batch, NodeId store, int direction, Dice *dice)
{
    PeerList list = direction == OUT_OF ? LEADERS : FOLLOWERS;
    const GArray *seats = store_at(batch->pd, store)->peers[list];
    Dice ahead = *dice;
    if (seats->len == 0 || batch->pd->profile->never_rests ||
        !is_doomed(batch, store, direction, g_array_index(seats, Seat, dice_below(&ahead, seats->len)).hint))
        return balancer_draw(batch->pd, store, list, dice, passes_draw);
    *dice = ahead;
    return ID_NONE;
}

static bool is_hopeful(const Batch *batch, NodeId store, int direction)
{
    return g_array_index(batch->search->hopeful[direction], uint64_t, store / 64) >> store % 64 & 1;
}

static Dice dice_for(const Batch *batch, NodeId store, int direction)
{
    return dice_with(batch->dice, (uint64_t)store << 8 | batch->made << 1 | (unsigned)direction);
}

/* A round waits mostly for the seats that it picks to come from memory, so it asks for the first ones together. */
static void fetch_seats(const Batch *batch)
{
    for (int direction = OUT_OF; direction <= INTO; direction++) {
        const GArray *visits = batch->search->visits[direction];
        for (uint32_t i = 0; i < MIN(visits->len, SEATS_AHEAD); i++) {
            NodeId store = g_array_index(visits, Visit, i).store;
            const GArray *seats = store_at(batch->pd, store)->peers[direction == OUT_OF ? LEADERS : FOLLOWERS];
            Dice dice = dice_for(batch, store, direction);
            if (seats->len > 0)
                FETCH_AHEAD(&g_array_index(seats, Seat, dice_below(&dice, seats->len)));
        }
    }
}

static bool visit(Batch *batch, NodeId store, int direction)
{
    Standing *standing = &batch->balancer->standings[store];
    bool fruitful = false;
    if (is_hopeful(batch, store, direction)) {
        Dice dice = dice_for(batch, store, direction);
        for (uint32_t try = 0; !fruitful && try < standing->quota; try++) {
            ShardId region = draw(batch, store, direction, &dice);
            fruitful = region != ID_NONE && !is_in_batch(batch, region) &&
                       (direction == OUT_OF ? transfer_to_lowest(batch, region) : transfer(batch, region, store));
        }
    }
    balancer_note_visit(batch->balancer, store, fruitful);
    batch->search->is_listed &= !fruitful;
    return fruitful;
}

static int compare_visits(const void *a, const void *b)
{
    return ORDER_OF(((const Visit *)a)->place, ((const Visit *)b)->place);
}

/* The first place in the order whose score is lower, or with `or_equal` no higher. */
static uint32_t first_below(const Balancer *balancer, double score, bool or_equal)
{
    uint32_t low = 0;
    for (uint32_t high = balancer->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        double there = balancer->standings[balancer->order[middle]].score;
        bool is_below = there < score || (or_equal && there == score);
        low = is_below ? low : middle + 1;
        high = is_below ? middle : high;
    }
    return low;
}

/* The sources come from the highest score down, and the targets from the lowest up. Among equals the higher id is
 * first. */
static Visit visit_to(const Batch *batch, NodeId store, int direction)
{
    const Balancer *balancer = batch->balancer;
    const Standing *standing = &balancer->standings[store];
    uint32_t place = standing->place;
    if (direction == INTO)
        place += balancer->count - first_below(balancer, standing->score, false) -
                 first_below(balancer, standing->score, true);
    const GArray *barred = batch->search->barred[direction];
    for (uint32_t i = 0; i < barred->len; i++) {
        const Standing *other = &balancer->standings[ids_at(barred, i)];
        place -= direction == INTO && other->score != standing->score ? other->score < standing->score
                                                                      : other->place < standing->place;
    }
    return (Visit){ store, place };
}

static void add_visit(const Batch *batch, NodeId store, int direction)
{
    const Standing *standing = &batch->balancer->standings[store];
    if ((direction == OUT_OF ? standing->gives_ns : standing->takes_ns) == SIM_NEVER)
        return;
    Visit visit = visit_to(batch, store, direction);
    g_array_append_val(batch->search->visits[direction], visit);
}

static void list_visits(const Batch *batch)
{
    if (batch->search->is_listed)
        return;
    batch->search->is_listed = true;
    const GArray *favoured = batch->balancer->favoured;
    for (int direction = OUT_OF; direction <= INTO; direction++) {
        GArray *visits = g_array_set_size(batch->search->visits[direction], 0);
        const GArray *hopeful = batch->search->hopeful[direction];
        for (uint32_t word = 0; word < hopeful->len; word++)
            for (uint64_t bits = g_array_index(hopeful, uint64_t, word); bits; bits &= bits - 1)
                add_visit(batch, 64 * word + (uint32_t)__builtin_ctzll(bits), direction);
        for (uint32_t i = 0; i < favoured->len; i++)
            if (!is_hopeful(batch, ids_at(favoured, i), direction))
                add_visit(batch, ids_at(favoured, i), direction);
        g_array_sort(visits, compare_visits);
    }
}

static uint64_t *no_stores(GArray *bits, uint32_t words)
{
    return memset(g_array_set_size(bits, words)->data, 0, words * sizeof(uint64_t));
}

/* Marks the stores whose draws could succeed. False if there are none. */
static bool mark_hopeful(const Batch *batch)
{
    LeaderSearch *search = batch->search;
    const Standing *standings = batch->balancer->standings;
    uint32_t count = batch->balancer->count;
    double best_source = -INFINITY;
    double best_target = INFINITY;
    g_array_set_size(search->barred[OUT_OF], 0);
    g_array_set_size(search->barred[INTO], 0);
    for (NodeId id = 0; id < count; id++) {
        best_source = MAX(best_source, standings[id].source_test);
        best_target = MIN(best_target, standings[id].target_test);
        if (standings[id].gives_ns == SIM_NEVER)
            ids_add(search->barred[OUT_OF], id);
        if (standings[id].takes_ns == SIM_NEVER)
            ids_add(search->barred[INTO], id);
    }
    if (best_source <= best_target)
        return false;
    uint32_t words = (count + 63) / 64;
    uint64_t *strong = no_stores(search->strong, words);
    uint64_t *givers = no_stores(search->hopeful[OUT_OF], words);
    uint64_t *takers = no_stores(search->hopeful[INTO], words);
    for (uint32_t word = 0; word < words; word++) {
        uint64_t bits = 0;
        for (NodeId id = MIN(count, 64 * word + 64); id-- > 64 * word;)
            bits = bits << 1 | (standings[id].source_test > best_target);
        strong[word] = bits;
    }
    bool any = false;
    for (NodeId target = 0; target < count; target++) {
        if (standings[target].target_test >= best_source)
            continue;
        const uint64_t *offers = handovers_to(batch->pd, target);
        uint64_t passes = 0;
        for (uint32_t word = 0; word < words; word++) {
            for (uint64_t bits = offers[word] & strong[word]; bits; bits &= bits - 1) {
                uint64_t bit =
                    passes_test(batch, 64 * word + (uint32_t)__builtin_ctzll(bits), target) ? bits & -bits : 0;
                givers[word] |= bit;
                passes |= bit;
            }
        }
        takers[target / 64] |= (uint64_t)(passes != 0) << target % 64;
        any |= passes != 0;
    }
    for (NodeId id = 0; batch->pd->profile->never_rests && id < count; id++)
        givers[id / 64] = takers[id / 64] |= UINT64_C(1) << id % 64;
    return any;
}

static bool find_hope(const Batch *batch, int64_t margin)
{
    bool differs = balancer_refresh(batch->balancer, batch->pd, margin, appraise);
    if (handovers_take_news(batch->pd->handovers) || differs) {
        batch->search->has_hope = mark_hopeful(batch);
        batch->search->is_listed = false;
    }
    return batch->search->has_hope;
}

/* The first of the visits from `place` on. */
static uint32_t next_visit(const GArray *visits, uint32_t place)
{
    uint32_t next = 0;
    while (next < visits->len && g_array_index(visits, Visit, next).place < place)
        next++;
    return next;
}

/* The two lists take turns, and one moves on whenever a visit is fruitless. */
static void visit_in_turns(Batch *batch)
{
    GArray *const *visits = batch->search->visits;
    uint32_t starts[] = { 0, 0 };
    uint32_t next[] = { 0, 0 };
    for (int leading = OUT_OF;;) {
        uint32_t turns[DIRECTIONS];
        for (int side = OUT_OF; side <= INTO; side++)
            turns[side] =
                next[side] < visits[side]->len
                    ? 2 * (g_array_index(visits[side], Visit, next[side]).place - starts[side]) + (side != leading)
                    : UINT32_MAX;
        int side = turns[INTO] < turns[OUT_OF];
        if (turns[side] == UINT32_MAX)
            return;
        Visit turn = g_array_index(visits[side], Visit, next[side]++);
        if (!visit(batch, turn.store, side))
            continue;
        if (batch->made == (uint32_t)batch->pd->settings.leader_batch || !batch->pd->cluster->begun ||
            !find_hope(batch, batch->balancer->margin))
            return;
        list_visits(batch);
        starts[!side] += turn.place - starts[side] + (side != leading);
        starts[side] = turn.place;
        leading = !side;
        for (side = OUT_OF; side <= INTO; side++)
            next[side] = next_visit(visits[side], starts[side]);
    }
}

static int64_t leader_margin(const Pd *pd)
{
    double ratio = pd->settings.tolerant_ratio;
    return by_size(pd) ? balancer_size_margin(pd) : ratio == 0 ? DEFAULT_MARGIN : (int64_t)ratio;
}

Round balance_leader_round(Pd *pd, uint32_t round)
{
    Batch batch = { pd, pd->leader_balancer, pd->leader_search, dice_now(pd, FOR_LEADER, round), { 0 }, 0 };
    /* A round that follows a miss finds the stores as that one did. */
    if (round % ROUNDS == 0 && !find_hope(&batch, leader_margin(pd))) {
        /* As ten fruitless rounds would leave them. */
        balancer_note_misses(batch.balancer, batch.balancer->count, 0, ROUNDS);
        return ROUND_NOTHING;
    }
    list_visits(&batch);
    fetch_seats(&batch);
    visit_in_turns(&batch);
    return batch.made > 0 ? ROUND_FOUND : ROUND_MISSED;
}
