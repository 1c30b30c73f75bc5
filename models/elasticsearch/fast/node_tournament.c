#include "models/elasticsearch/fast/node_tournament.h"

#include "models/elasticsearch/deciders/filter.h"

/* A rank has the weight in its upper half. Then come these two bits, and then `above_primaries`. */
#define THROTTLED 0x80000000U
#define WRAPPED 0x40000000U
#define SIGN_BIT 0x80000000U
#define NO_RANK UINT64_MAX

/* With fewer, a search would meet too many holders whose ranks were too hopeful. */
enum { NODES_FOR_EACH_HOLDER = 2 };

NodeTournament node_tournament_start(const RoutingAllocation *allocation)
{
    size_t slots = 2U << g_bit_storage(allocation->nodes->len - 1);
    size_t room = allocation->node_room;
    uint32_t *lists = g_new(uint32_t, 4 * room);
    uint64_t *ranks = g_new(uint64_t, 2 * slots);
    return (NodeTournament){ .allocation = allocation,
                             .function.index = ID_NONE,
                             .above_primaries = lists,
                             .entrants = lists + room,
                             .positions = lists + 2 * room,
                             .put_off = lists + 3 * room,
                             .trees = { { ranks, false }, { ranks + slots, false } } };
}

void node_tournament_clear(NodeTournament *tournament)
{
    g_free(tournament->above_primaries);
    g_free(tournament->trees[0].ranks);
}

static void enter_nodes(NodeTournament *tournament, DataId index)
{
    const RoutingAllocation *allocation = tournament->allocation;
    uint32_t count = 0;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        bool enters = filter_admits(allocation, index, node);
        tournament->positions[node] = enters ? count : ID_NONE;
        tournament->entrants[count] = node;
        count += enters;
    }
    tournament->admits = filter_index_nodes(allocation, index);
    tournament->count = count;
    tournament->leaves = 1U << g_bit_storage(MAX(count, 1) - 1);
}

/* Whole numbers in the order of the weights. Adding 0 makes -0 the same as 0. */
static inline uint64_t weight_bits(float weight)
{
    union {
        float weight;
        uint32_t bits;
    } both = { weight + 0.0F };
    return (uint64_t)(both.bits & SIGN_BIT ? ~both.bits : both.bits | SIGN_BIT) << 32;
}

static inline uint64_t tie_bits(const NodeTournament *tournament, uint32_t above_primaries)
{
    return above_primaries > tournament->number ? above_primaries : above_primaries | WRAPPED;
}

/* Without the THROTTLED bit. */
static inline uint64_t rank_of(const NodeTournament *tournament, NodeId node)
{
    const WeightFunction *function = &tournament->function;
    if (!tournament->is_sparse)
        return weight_bits(weight_of(function, node)) | tie_bits(tournament, tournament->above_primaries[node]);
    /* If rounding hides a copy, the node may win its tie by holding a primary. */
    float weight = weight_holding(function, node, 0, 0);
    return weight_bits(weight) | (weight_holding(function, node, 1, 0) > weight ? WRAPPED : 0);
}

static inline uint64_t throttled_bit(const NodeTournament *tournament, Decision at_best, NodeId node)
{
    return at_best == YES && deciders_has_incoming_slot(tournament->allocation, &tournament->slot_seeker, node)
               ? 0
               : THROTTLED;
}

static void rank_all(NodeTournament *tournament, Decision at_best)
{
    const NodeTournament fixed = *tournament; /* which no store to a rank can change, as the compiler now sees */
    size_t count = fixed.count;
    uint64_t *ranks = fixed.trees[at_best].ranks;
    for (size_t position = 0; position < count; position++) {
        NodeId node = fixed.entrants[position];
        ranks[fixed.leaves + position] = rank_of(&fixed, node) | throttled_bit(&fixed, at_best, node);
    }
    for (size_t first = fixed.leaves; first > 1; first /= 2) {
        if (count % 2 == 1)
            ranks[first + count++] = NO_RANK;
        count /= 2;
        for (size_t slot = first / 2; slot < first / 2 + count; slot++)
            ranks[slot] = MIN(ranks[2 * slot], ranks[2 * slot + 1]);
    }
    tournament->trees[at_best].holds = true;
}

static void rank_again(NodeTournament *tournament, NodeId node)
{
    if (tournament->positions[node] == ID_NONE)
        return;
    uint64_t own_rank = rank_of(tournament, node);
    for (Decision at_best = YES; at_best <= THROTTLE; at_best++) {
        if (!tournament->trees[at_best].holds)
            continue;
        uint64_t *ranks = tournament->trees[at_best].ranks;
        uint64_t rank = own_rank | throttled_bit(tournament, at_best, node);
        size_t slot = tournament->leaves + tournament->positions[node];
        for (; slot > 1; slot /= 2) {
            ranks[slot] = rank;
            rank = MIN(rank, ranks[slot ^ 1]);
        }
        ranks[slot] = rank;
    }
}

/* As the number rises, the nodes whose highest primary it passes wrap around. */
static void pass_primaries(NodeTournament *tournament, uint32_t passed)
{
    for (; passed < tournament->number; passed++) {
        NodeId node = model_primary_node(tournament->allocation, tournament->function.index, passed);
        if (node != ID_NONE && tournament->above_primaries[node] == passed + 1)
            rank_again(tournament, node);
    }
}

static void turn_to(NodeTournament *tournament, const ShardRouting *copy)
{
    const RoutingAllocation *allocation = tournament->allocation;
    const IndexMetadata *index = index_at(allocation, copy->index);
    const WeightFunction last = tournament->function;
    const WeightFunction *function = &tournament->function;
    uint32_t passed = tournament->number;
    bool was_sparse = tournament->is_sparse;
    bool same_entrants = tournament->leaves > 0 && tournament->admits == filter_index_nodes(allocation, copy->index);
    if (!same_entrants)
        enter_nodes(tournament, copy->index);
    tournament->function = weight_function(allocation, copy->index, FOR_PLACING);
    tournament->number = copy->number;
    tournament->is_sparse = (uint64_t)index->shards * index->copies * NODES_FOR_EACH_HOLDER <= tournament->count &&
                            !function->hooked && function->index_factor >= 0;
    bool holds = same_entrants && !function->hooked && last.mean == function->mean;
    if (tournament->is_sparse) {
        holds &= was_sparse && last.index_mean == function->index_mean;
    } else if (last.index != copy->index) {
        model_find_highest_primaries(allocation, copy->index, tournament->above_primaries);
        holds = false;
    } else if ((holds &= passed <= copy->number)) {
        pass_primaries(tournament, passed);
    }
    const ShardRouting *seeker = &tournament->slot_seeker;
    tournament->trees[THROTTLE].holds &= holds;
    if (!holds || seeker->primary != copy->primary || seeker->reason != copy->reason) {
        tournament->trees[YES].holds = false;
        tournament->slot_seeker = *copy;
    }
}

typedef struct {
    uint64_t rank;
    uint32_t position;
} Contender;

static inline bool beats(Contender one, Contender other)
{
    return one.rank != other.rank ? one.rank < other.rank : one.position < other.position;
}

typedef struct {
    const NodeTournament *tournament;
    const uint64_t *ranks;
    const ShardRouting *copy;
    Contender best;
    uint32_t put_off; /* how many nodes may be worse than their ranks, and wait until all others have been tried */
} Search;

static inline void ask(Search *search, Contender hope)
{
    const NodeTournament *tournament = search->tournament;
    Decision decision = deciders_can_allocate(tournament->allocation, search->copy, tournament->entrants[hope.position],
                                              ASK_USUAL, NULL);
    hope.rank |= decision == THROTTLE ? THROTTLED : 0;
    if (decision != NO && beats(hope, search->best))
        search->best = hope;
}

static void search_tree(Search *search)
{
    const NodeTournament *tournament = search->tournament;
    const uint64_t *ranks = search->ranks;
    uint32_t leaves = tournament->leaves;
    struct {
        uint32_t slot, width; /* it stands over so many places */
    } untried[CHAR_BIT * sizeof leaves] = { { 1, leaves } };
    for (uint32_t count = 1; count > 0;) {
        uint32_t slot = untried[--count].slot;
        uint32_t width = untried[count].width;
        uint64_t rank = ranks[slot];
        if (!beats((Contender){ rank, slot * width - leaves }, search->best))
            continue;
        while (width > 1) {
            width /= 2;
            slot = 2 * slot + (ranks[2 * slot] != rank);
            untried[count].slot = slot ^ 1;
            untried[count++].width = width;
        }
        Contender hope = { rank, slot - leaves };
        if (tournament->is_sparse &&
            (tournament->function.counts->copies[tournament->entrants[hope.position]] > 0 || !(rank & WRAPPED)))
            tournament->put_off[search->put_off++] = hope.position;
        else if (beats(hope, search->best))
            ask(search, hope);
    }
}

static uint32_t find_above_primaries(const NodeTournament *tournament, NodeId node)
{
    DataId index = tournament->function.index;
    if (tournament->function.counts->primaries[node] == 0)
        return 0;
    uint32_t above = index_at(tournament->allocation, index)->shards;
    while (above > 0 && model_primary_node(tournament->allocation, index, above - 1) != node)
        above--;
    return above;
}

static void try_put_off(Search *search, uint32_t position)
{
    const NodeTournament *tournament = search->tournament;
    NodeId node = tournament->entrants[position];
    Contender hope = { weight_bits(weight_of(&tournament->function, node)), position };
    if (hope.rank > search->best.rank)
        return;
    hope.rank |= (search->ranks[tournament->leaves + position] & THROTTLED) |
                 tie_bits(tournament, find_above_primaries(tournament, node));
    if (beats(hope, search->best))
        ask(search, hope);
}

NodeDecision node_tournament_best(NodeTournament *tournament, const ShardRouting *copy)
{
    turn_to(tournament, copy);
    if (tournament->count == 0)
        return (NodeDecision){ ID_NONE, NO };
    Decision at_best = deciders_throttle_everywhere(tournament->allocation, copy) ? THROTTLE : YES;
    if (!tournament->trees[at_best].holds)
        rank_all(tournament, at_best);
    Search search = { tournament, tournament->trees[at_best].ranks, copy, .best = { NO_RANK, 0 } };
    search_tree(&search);
    for (uint32_t i = 0; i < search.put_off; i++)
        try_put_off(&search, tournament->put_off[i]);
    if (search.best.rank == NO_RANK)
        return (NodeDecision){ ID_NONE, NO };
    return (NodeDecision){ tournament->entrants[search.best.position], search.best.rank & THROTTLED ? THROTTLE : YES };
}

void node_tournament_note(NodeTournament *tournament, const ShardRouting *copy, NodeId node)
{
    if (copy->primary && !tournament->is_sparse)
        tournament->above_primaries[node] = MAX(tournament->above_primaries[node], copy->number + 1);
    rank_again(tournament, node);
}
