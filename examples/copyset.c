/* Copyset placement (Cidon et al., USENIX ATC 2013): a shard's copies lie on one of a few fixed sets of nodes, so that
 * a failure of many nodes at once seldom takes a whole set. When a node is lost, another takes its place in each set.
 */
#include <stdlib.h>
#include <string.h>

#include <shardsim/policy.h>

#define MOST_COPIES 16
#define MOST_DISK_SHARE 0.9 /* that a new copy may bring a disk to */

static const ShardsimParameter parameters[] = {
    /* The other nodes that share data with a node. With 0 each shard has a set of its own: random placement. */
    { "scatter_width", SHARDSIM_COUNT, "4", .most = 1000 },
    /* From a change in the cluster to the repairs that it calls for. */
    { "repair_delay", SHARDSIM_SECONDS, .fallback = "1m" },
    { .name = NULL },
};

/* How often a set had one node replaced by another. Each time makes a copyset that was not there at time 0. */
static const ShardsimFigure figures[] = { { "replacements", SHARDSIM_COUNT }, { .name = NULL } };

typedef struct {
    size_t first; /* in `members` */
    uint32_t size;
} Set;

/* The sets of one size, which lie one after another in `members` and are dealt to shards in turn. */
typedef struct {
    size_t first, count, dealt;
} Deck;

typedef struct {
    ShardsimId *members; /* SHARDSIM_NONE where there are too few nodes */
    size_t member_count, member_room;
    Set *set_of; /* by shard; of size 0 until it has one */
    size_t shard_room;
    Deck decks[MOST_COPIES + 1];
    uint32_t scatter_width, replacements;
    bool review_is_due;
    bool has_drains; /* without any, only a shard that lacks a copy needs a look */
} State;

/* Makes room for `needed` items. The new ones are zero. */
static void *grown(void *items, size_t *room, size_t needed, size_t item_size)
{
    if (needed <= *room)
        return items;
    char *larger = realloc(items, 2 * needed * item_size);
    if (!larger)
        abort();
    memset(larger + *room * item_size, 0, (2 * needed - *room) * item_size);
    *room = 2 * needed;
    return larger;
}

static bool is_usable(Shardsim *sim, ShardsimId id)
{
    ShardsimNode node = shardsim_node(sim, id);
    return node.up && node.holds_data && !node.draining;
}

static bool is_member(const State *state, Set set, ShardsimId node)
{
    for (uint32_t i = 0; i < set.size; i++)
        if (state->members[set.first + i] == node)
            return true;
    return false;
}

/* A usable node outside the set, at random, or SHARDSIM_NONE. If the draws all miss, it tries each node in turn. */
static ShardsimId draw_outsider(Shardsim *sim, const State *state, Set set)
{
    const uint32_t draws = 32, nodes = shardsim_cluster(sim).nodes;
    for (uint32_t i = 0; i < draws + nodes; i++) {
        ShardsimId node = i < draws ? (ShardsimId)(sim->random(sim) * nodes) : i - draws;
        if (!is_member(state, set, node) && is_usable(sim, node))
            return node;
    }
    return SHARDSIM_NONE;
}

static Set add_empty_set(State *state, uint32_t size)
{
    Set set = { state->member_count, size };
    state->member_count += size;
    state->members = grown(state->members, &state->member_room, state->member_count, sizeof *state->members);
    for (uint32_t i = 0; i < size; i++)
        state->members[set.first + i] = SHARDSIM_NONE;
    return set;
}

/* Each shuffle of the nodes is cut into sets, and gives a node size - 1 more partners. A last set that is short is
 * filled up from the shuffle's start. */
static Deck make_deck(Shardsim *sim, State *state, uint32_t size)
{
    uint32_t nodes = shardsim_cluster(sim).nodes, usable = 0;
    ShardsimId *order = calloc(nodes, sizeof *order);
    if (!order)
        abort();
    for (ShardsimId node = 0; node < nodes; node++)
        if (is_usable(sim, node))
            order[usable++] = node;
    Deck deck = { .first = state->member_count };
    uint32_t shuffles = size > 1 ? (state->scatter_width + size - 2) / (size - 1) : 1;
    while (shuffles-- > 0) {
        for (uint32_t left = usable; left > 1; left--) {
            uint32_t drawn = (uint32_t)(sim->random(sim) * left);
            ShardsimId node = order[drawn];
            order[drawn] = order[left - 1];
            order[left - 1] = node;
        }
        for (uint32_t start = 0; start < usable; start += size, deck.count++) {
            Set set = add_empty_set(state, size);
            for (uint32_t i = 0; i < size && i < usable; i++)
                state->members[set.first + i] = order[(start + i) % usable];
        }
    }
    free(order);
    return deck;
}

static Set deal_set(Shardsim *sim, State *state, uint32_t size)
{
    Deck *deck = state->scatter_width > 0 && size <= MOST_COPIES ? &state->decks[size] : NULL;
    if (deck && deck->count == 0)
        *deck = make_deck(sim, state, size);
    if (deck && deck->count > 0)
        return (Set){ deck->first + deck->dealt++ % deck->count * size, size };
    Set set = add_empty_set(state, size);
    for (uint32_t i = 0; i < size; i++)
        state->members[set.first + i] = draw_outsider(sim, state, set);
    return set;
}

static Set *set_of(State *state, ShardsimId shard)
{
    state->set_of = grown(state->set_of, &state->shard_room, (size_t)shard + 1, sizeof *state->set_of);
    return &state->set_of[shard];
}

static void place(Shardsim *sim, void *context, ShardsimId shard, ShardsimId *nodes, uint32_t count)
{
    State *state = context;
    Set set = *set_of(state, shard) = deal_set(sim, state, count);
    uint32_t present = 0;
    while (present < count && state->members[set.first + present] != SHARDSIM_NONE)
        present++;
    uint32_t leader = (uint32_t)(sim->random(sim) * present);
    for (uint32_t i = 0; i < present; i++)
        nodes[i] = state->members[set.first + (leader + i) % present];
}

/* A shard that the scenario placed has the set that it lies on. */
static Set adopt_set(Shardsim *sim, State *state, ShardsimId id, ShardsimShard shard)
{
    Set set = add_empty_set(state, shard.wanted);
    for (uint32_t nth = 0; nth < shard.copies && nth < set.size; nth++)
        state->members[set.first + nth] = shardsim_copy(sim, id, nth).node;
    return set;
}

static void mend_set(Shardsim *sim, State *state, Set set)
{
    for (ShardsimId *member = state->members + set.first; member < state->members + set.first + set.size; member++) {
        if (*member != SHARDSIM_NONE && is_usable(sim, *member))
            continue;
        ShardsimId other = draw_outsider(sim, state, set);
        if (other == SHARDSIM_NONE)
            continue;
        state->replacements += *member != SHARDSIM_NONE;
        *member = other;
    }
}

/* Fills a copy on each member that has none, and drops the copies outside the set once all members serve. */
static void follow_set(Shardsim *sim, const State *state, ShardsimId id, Set set)
{
    ShardsimShard shard = shardsim_shard(sim, id);
    uint32_t serving = 0;
    ShardsimId outsider = SHARDSIM_NONE;
    for (uint32_t nth = 0; nth < shard.copies; nth++) {
        ShardsimCopy copy = shardsim_copy(sim, id, nth);
        if (copy.state == SHARDSIM_SERVING && is_member(state, set, copy.node))
            serving++;
        else if (copy.state == SHARDSIM_SERVING)
            outsider = copy.node;
    }
    if (serving == set.size && !sim->objection(sim, SHARDSIM_DROP, id, outsider, SHARDSIM_NONE) &&
        sim->request(sim, SHARDSIM_DROP, id, outsider, SHARDSIM_NONE, "it is outside the copyset"))
        follow_set(sim, state, id, set);
    for (uint32_t i = 0; serving < set.size && i < set.size; i++) {
        ShardsimId to = state->members[set.first + i];
        if (sim->objection(sim, SHARDSIM_ADD, id, SHARDSIM_NONE, to))
            continue;
        ShardsimNode node = shardsim_node(sim, to);
        if (node.used_bytes + node.awaited_bytes + shard.bytes > MOST_DISK_SHARE * node.capacity_bytes)
            continue;
        if (shard.serving >= set.size && !sim->objection(sim, SHARDSIM_MOVE, id, outsider, to))
            sim->request(sim, SHARDSIM_MOVE, id, outsider, to, "its copyset has changed");
        else
            sim->request(sim, SHARDSIM_ADD, id, SHARDSIM_NONE, to, "its copyset lacks a copy");
    }
}

/* Of one data set, or of all for SHARDSIM_NONE. */
static void review(Shardsim *sim, State *state, ShardsimId data)
{
    for (ShardsimId id = 0; id < shardsim_cluster(sim).shards; id++) {
        ShardsimShard shard = shardsim_shard(sim, id);
        if (shard.wanted == 0 || (data != SHARDSIM_NONE && shard.data != data))
            continue;
        Set *set = set_of(state, id);
        if (set->size == shard.wanted && shard.serving == shard.wanted && !state->has_drains)
            continue;
        if (set->size != shard.wanted)
            *set = set->size == 0 && shard.copies > 0 ? adopt_set(sim, state, id, shard)
                                                      : deal_set(sim, state, shard.wanted);
        mend_set(sim, state, *set);
        follow_set(sim, state, id, *set);
    }
}

static void on_event(Shardsim *sim, void *context, const ShardsimEvent *event)
{
    State *state = context;
    state->has_drains |= event->kind == SHARDSIM_NODE_DRAINING;
    if (event->kind == SHARDSIM_COPY_DONE) {
        if (set_of(state, event->shard)->size > 0)
            follow_set(sim, state, event->shard, *set_of(state, event->shard));
    } else if (event->kind == SHARDSIM_TIMER) {
        state->review_is_due = false;
        review(sim, state, SHARDSIM_NONE);
    } else if (event->kind == SHARDSIM_DATA_CREATED) {
        review(sim, state, event->data);
    } else if (event->kind != SHARDSIM_LOAD_CHANGED && !state->review_is_due) {
        state->review_is_due = true;
        sim->set_timer(sim, 0, sim->parameter(sim, "repair_delay"), true);
    }
}

static void *create(Shardsim *sim)
{
    State *state = calloc(1, sizeof *state);
    if (!state)
        abort();
    state->scatter_width = (uint32_t)sim->parameter(sim, "scatter_width");
    return state;
}

static void finish(Shardsim *sim, void *state)
{
    sim->report(sim, "replacements", ((State *)state)->replacements);
}

static void destroy(void *context)
{
    State *state = context;
    free(state->members);
    free(state->set_of);
    free(state);
}

const ShardsimPlugin shardsim_plugin = { SHARDSIM_PLUGIN_HEAD, .name = "copyset",    .parameters = parameters,
                                         .figures = figures,   .create = create,     .destroy = destroy,
                                         .place = place,       .on_event = on_event, .finish = finish };
