#include "models/elasticsearch/fast/node_tournament.h"

#include <string.h>

#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/fast/weights/weight_sort.h"

/* A rank has the weight in its upper half. Then come these two bits, and then `above_primaries`. */
#define THROTTLED 0x80000000U
#define WRAPPED 0x40000000U

/* With fewer, a search would meet too many holders whose ranks were too hopeful. */
enum { NODES_FOR_EACH_HOLDER = 2 };

NodeTournament node_tournament_start(const RoutingAllocation *allocation)
{
    size_t room = allocation->node_room;
    uint32_t *by_node = g_new(uint32_t, 2 * room);
    Entrant *entrants = g_new(Entrant, 2 * room);
    return (NodeTournament){ .allocation = allocation,
                             .function.index = ID_NONE,
                             .above_primaries = by_node,
                             .zone_of = zones_of_sole_attribute(allocation),
                             .leaf_of = by_node + room,
                             .entrants = entrants,
                             .put_off = entrants + room,
                             /* Two trees, of two slots for each leaf, and fewer than two leaves for each node. */
                             .slots = g_new(uint64_t, 8 * room) };
}

void node_tournament_clear(NodeTournament *tournament)
{
    g_free(tournament->above_primaries);
    g_free(tournament->entrants);
    g_free(tournament->slots);
}

static inline Bracket *bracket_of(NodeTournament *tournament, NodeId node)
{
    return &tournament->brackets[zone_number(tournament->zone_of, node)];
}

static void enter_nodes(NodeTournament *tournament, DataId index)
{
    const RoutingAllocation *allocation = tournament->allocation;
    Entrant *in_turn = tournament->put_off;
    uint32_t count = 0;
    for (uint32_t turn = 0; turn < allocation->nodes->len; turn++) {
        in_turn[count] = (Entrant){ ids_at(allocation->nodes, turn), turn };
        tournament->leaf_of[in_turn[count].node] = ID_NONE;
        count += filter_admits(allocation, index, in_turn[count].node);
    }
    memset(tournament->brackets, 0, sizeof tournament->brackets);
    for (uint32_t i = 0; i < count; i++)
        tournament->leaf_of[in_turn[i].node] = bracket_of(tournament, in_turn[i].node)->count++;
    Entrant *entrants = tournament->entrants;
    uint64_t *slots = tournament->slots;
    for (uint32_t i = 0; i < MOST_ZONES; i++) {
        Bracket *bracket = &tournament->brackets[i];
        if (bracket->count == 0)
            continue;
        bracket->entrants = entrants;
        entrants += bracket->count;
        for (Decision at_best = YES; at_best <= THROTTLE; at_best++) {
            bracket->trees[at_best] = (RankTree){ slots, rank_tree_leaves_for(bracket->count) };
            slots += 2 * (size_t)bracket->trees[at_best].leaves;
        }
        tournament->bracket_count = i + 1;
    }
    for (uint32_t i = 0; i < count; i++)
        bracket_of(tournament, in_turn[i].node)->entrants[tournament->leaf_of[in_turn[i].node]] = in_turn[i];
    tournament->admits = filter_index_nodes(allocation, index);
    tournament->entrant_count = count;
}

static inline uint64_t weight_bits(float weight)
{
    return (uint64_t)weight_as_key(weight) << 32;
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
    for (uint32_t i = 0; i < tournament->bracket_count; i++) {
        const Bracket bracket = tournament->brackets[i];
        RankTree tree = bracket.trees[at_best];
        for (uint32_t leaf = 0; leaf < bracket.count; leaf++) {
            NodeId node = bracket.entrants[leaf].node;
            tree.slots[tree.leaves + leaf] = rank_of(tournament, node) | throttled_bit(tournament, at_best, node);
        }
        rank_tree_build(tree, bracket.count);
    }
    tournament->ranks_hold[at_best] = true;
}

static void rank_again(NodeTournament *tournament, NodeId node)
{
    if (tournament->leaf_of[node] == ID_NONE)
        return;
    uint64_t rank = rank_of(tournament, node);
    for (Decision at_best = YES; at_best <= THROTTLE; at_best++)
        if (tournament->ranks_hold[at_best])
            rank_tree_set(bracket_of(tournament, node)->trees[at_best], tournament->leaf_of[node],
                          rank | throttled_bit(tournament, at_best, node));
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
    bool same_entrants = last.index != ID_NONE && tournament->admits == filter_index_nodes(allocation, copy->index);
    if (!same_entrants)
        enter_nodes(tournament, copy->index);
    tournament->function = weight_function(allocation, copy->index, FOR_PLACING);
    tournament->number = copy->number;
    tournament->is_sparse =
        (uint64_t)index->shards * index->copies * NODES_FOR_EACH_HOLDER <= tournament->entrant_count &&
        !function->hooked && function->index_factor >= 0;
    bool holds = same_entrants && !function->hooked && last.mean == function->mean;
    if (tournament->is_sparse) {
        holds &= was_sparse && last.index_mean == function->index_mean;
    } else if (last.index != copy->index) {
        model_find_highest_primaries(allocation, copy->index, tournament->above_primaries);
        holds = false;
    } else if (passed > copy->number) {
        holds = false;
    } else if (holds) {
        pass_primaries(tournament, passed);
    }
    const ShardRouting *seeker = &tournament->slot_seeker;
    tournament->ranks_hold[THROTTLE] &= holds;
    if (!holds || seeker->primary != copy->primary || seeker->reason != copy->reason) {
        tournament->ranks_hold[YES] = false;
        tournament->slot_seeker = *copy;
    }
}

typedef struct {
    uint64_t rank;
    Entrant entrant;
} Contender;

static inline bool beats(Contender one, Contender other)
{
    return one.rank != other.rank ? one.rank < other.rank : one.entrant.turn < other.entrant.turn;
}

typedef struct {
    const NodeTournament *tournament;
    const ShardRouting *copy;
    Decision at_best;
    bool trusts; /* that each node says the best that it could */
    Contender best;
    uint32_t put_off; /* how many nodes may be worse than their ranks, and wait until all others have been tried */
} Search;

static inline void ask(Search *search, Contender hope)
{
    if (!beats(hope, search->best))
        return;
    Decision decision = search->trusts ? YES
                                       : deciders_can_allocate(search->tournament->allocation, search->copy,
                                                               hope.entrant.node, ASK_USUAL, NULL);
    hope.rank |= decision == THROTTLE ? THROTTLED : 0;
    if (decision != NO && beats(hope, search->best))
        search->best = hope;
}

static void search_bracket(Search *search, const Bracket *bracket)
{
    const NodeTournament *tournament = search->tournament;
    RankTree tree = bracket->trees[search->at_best];
    if (bracket->count == 0 || tree.slots[1] > search->best.rank ||
        (tournament->zone_of &&
         awareness_spread(tournament->allocation, search->copy, bracket->entrants->node, NULL) == NO))
        return;
    Subtree untried[CHAR_BIT * sizeof tree.leaves];
    untried[0] = (Subtree){ 1, tree.leaves };
    for (uint32_t count = 1; count > 0;) {
        Subtree part = untried[--count];
        Contender hope = { .rank = tree.slots[part.slot] };
        if (hope.rank > search->best.rank || hope.rank == NO_RANK)
            continue;
        hope.entrant = bracket->entrants[subtree_first_leaf(tree, part)];
        if (!beats(hope, search->best))
            continue;
        hope.entrant = bracket->entrants[subtree_descend(tree, part, untried, &count)];
        if (tournament->is_sparse &&
            (tournament->function.counts->copies[hope.entrant.node] > 0 || !(hope.rank & WRAPPED)))
            tournament->put_off[search->put_off++] = hope.entrant;
        else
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

static void try_put_off(Search *search, Entrant entrant)
{
    const NodeTournament *tournament = search->tournament;
    Contender hope = { weight_bits(weight_of(&tournament->function, entrant.node)), entrant };
    if (hope.rank > search->best.rank)
        return;
    hope.rank |= throttled_bit(tournament, search->at_best, entrant.node) |
                 tie_bits(tournament, find_above_primaries(tournament, entrant.node));
    ask(search, hope);
}

static NodeDecision search_all(const NodeTournament *tournament, const ShardRouting *copy, Decision at_best,
                               bool trusts)
{
    Search search = { tournament, copy, at_best, trusts, .best = { NO_RANK, { ID_NONE, 0 } } };
    for (uint32_t i = 0; i < tournament->bracket_count; i++)
        search_bracket(&search, &tournament->brackets[i]);
    for (uint32_t i = 0; i < search.put_off; i++)
        try_put_off(&search, tournament->put_off[i]);
    Decision decision = search.best.rank == NO_RANK ? NO : search.best.rank & THROTTLED ? THROTTLE : YES;
    return (NodeDecision){ search.best.entrant.node, decision };
}

/* Mostly the favourite says what was hoped, and no other need be asked. */
NodeDecision node_tournament_best(NodeTournament *tournament, const ShardRouting *copy)
{
    turn_to(tournament, copy);
    Decision at_best = deciders_throttle_everywhere(tournament->allocation, copy) ? THROTTLE : YES;
    if (!tournament->ranks_hold[at_best])
        rank_all(tournament, at_best);
    NodeDecision favourite = search_all(tournament, copy, at_best, true);
    if (favourite.decision == NO ||
        deciders_can_allocate(tournament->allocation, copy, favourite.node, ASK_USUAL, NULL) == favourite.decision)
        return favourite;
    return search_all(tournament, copy, at_best, false);
}

void node_tournament_note(NodeTournament *tournament, const ShardRouting *copy, NodeId node)
{
    if (copy->primary && !tournament->is_sparse)
        tournament->above_primaries[node] = MAX(tournament->above_primaries[node], copy->number + 1);
    rank_again(tournament, node);
}
