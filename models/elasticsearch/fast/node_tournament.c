#include "models/elasticsearch/fast/node_tournament.h"

#include "models/elasticsearch/deciders/filter.h"

#define TOP_BIT 0x80000000U
#define NO_RANK UINT64_MAX

/* With fewer it is as cheap to rank all nodes as the holders of two indices. */
enum { NODES_FOR_EACH_HOLDER = 4 };

NodeTournament node_tournament_start(const RoutingAllocation *allocation)
{
    size_t most_leaves = 1U << g_bit_storage(allocation->nodes->len - 1);
    return (NodeTournament){ .allocation = allocation,
                             .function.index = ID_NONE,
                             .above_primaries = g_new(uint32_t, allocation->node_room),
                             .entrants = g_new(NodeId, allocation->nodes->len),
                             .positions = g_new(uint32_t, allocation->node_room),
                             .ranks = g_new(uint64_t, 2 * most_leaves) };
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

void node_tournament_clear(NodeTournament *tournament)
{
    g_free(tournament->above_primaries);
    g_free(tournament->entrants);
    g_free(tournament->positions);
    g_free(tournament->ranks);
}

/* Whole numbers in the order of the weights. Adding 0 makes -0 the same as 0. */
static inline uint32_t ordered_bits(float weight)
{
    union {
        float weight;
        uint32_t bits;
    } both = { weight + 0.0F };
    return both.bits & TOP_BIT ? ~both.bits : both.bits | TOP_BIT;
}

/* The weight is the upper half. */
static inline uint64_t rank_of(const NodeTournament *tournament, NodeId node)
{
    uint32_t above = tournament->above_primaries[node];
    return (uint64_t)ordered_bits(weight_of(&tournament->function, node)) << 32 |
           (above > tournament->number ? above : above | TOP_BIT);
}

static void rank_all(NodeTournament *tournament)
{
    const NodeTournament fixed = *tournament; /* which no store to a rank can change, as the compiler now sees */
    size_t count = fixed.count;
    uint64_t *ranks = fixed.ranks;
    for (size_t position = 0; position < count; position++)
        ranks[fixed.leaves + position] = rank_of(&fixed, fixed.entrants[position]);
    for (size_t first = fixed.leaves; first > 1; first /= 2) {
        if (count % 2 == 1)
            ranks[first + count++] = NO_RANK;
        count /= 2;
        for (size_t slot = first / 2; slot < first / 2 + count; slot++)
            ranks[slot] = MIN(ranks[2 * slot], ranks[2 * slot + 1]);
    }
}

static void rank_again(NodeTournament *tournament, NodeId node)
{
    if (tournament->positions[node] == ID_NONE)
        return;
    uint64_t rank = rank_of(tournament, node);
    for (size_t slot = tournament->leaves + tournament->positions[node]; slot > 0 && tournament->ranks[slot] != rank;
         slot /= 2) {
        tournament->ranks[slot] = rank;
        rank = slot > 1 ? MIN(rank, tournament->ranks[slot ^ 1]) : rank;
    }
}

static void rank_holders(NodeTournament *tournament, DataId id)
{
    const RoutingAllocation *allocation = tournament->allocation;
    const IndexMetadata *index = index_at(allocation, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        EACH_ROUTING (allocation, shard, copy) {
            NodeId node = copy->node == ID_NONE ? model_simulated_node(allocation, copy) : copy->node;
            if (node != ID_NONE)
                rank_again(tournament, node);
        }
    }
}

/* Whether a node that holds neither index weighs the same for both. */
static bool agree_on_other_nodes(const WeightFunction *one, const WeightFunction *other)
{
    return one->index != ID_NONE && !one->hooked && one->mean == other->mean && one->index_mean == other->index_mean &&
           one->index_primaries_cap == other->index_primaries_cap;
}

static bool has_few_holders(const NodeTournament *tournament, DataId id)
{
    const IndexMetadata *index = index_at(tournament->allocation, id);
    return index->shards * index->copies * NODES_FOR_EACH_HOLDER <= tournament->count;
}

/* As the number rises, the nodes whose highest primary it passes wrap around. */
static void turn_to(NodeTournament *tournament, const ShardRouting *copy)
{
    WeightFunction function = weight_function(tournament->allocation, copy->index, FOR_PLACING);
    uint32_t passed = tournament->number;
    bool same_index = tournament->function.index == function.index;
    bool ranks_hold =
        same_index && tournament->function.mean == function.mean && !function.hooked && passed <= copy->number;
    DataId last_index = tournament->function.index;
    bool same_entrants =
        tournament->leaves > 0 && tournament->admits == filter_index_nodes(tournament->allocation, copy->index);
    bool others_hold = same_entrants && agree_on_other_nodes(&tournament->function, &function);
    if (!same_entrants)
        enter_nodes(tournament, copy->index);
    tournament->function = function;
    tournament->number = copy->number;
    if (!same_index)
        model_find_highest_primaries(tournament->allocation, copy->index, tournament->above_primaries);
    if (!ranks_hold && others_hold && has_few_holders(tournament, copy->index)) {
        rank_holders(tournament, last_index);
        rank_holders(tournament, copy->index);
    } else if (!ranks_hold) {
        rank_all(tournament);
    }
    for (; ranks_hold && passed < copy->number; passed++) {
        NodeId node = model_primary_node(tournament->allocation, copy->index, passed);
        if (node != ID_NONE && tournament->above_primaries[node] == passed + 1)
            rank_again(tournament, node);
    }
}

typedef struct {
    Decision decision;
    uint64_t rank;
    uint32_t position;
} Contender;

static bool beats(Contender one, Contender other)
{
    if (one.rank >> 32 == other.rank >> 32 && one.decision != other.decision)
        return one.decision < other.decision;
    return one.rank != other.rank ? one.rank < other.rank : one.position < other.position;
}

typedef struct {
    const NodeTournament *tournament;
    const ShardRouting *copy;
    Decision at_best; /* that any node could say */
    Contender best;
} Search;

/* The slot stands over `width` places. */
static void search_under(Search *search, uint32_t slot, uint32_t width)
{
    const NodeTournament *tournament = search->tournament;
    Contender hope = { search->at_best, tournament->ranks[slot], slot * width - tournament->leaves };
    if (hope.rank == NO_RANK || !beats(hope, search->best))
        return;
    if (width > 1) {
        uint32_t left = 2 * slot;
        uint32_t lower = left + (tournament->ranks[left + 1] < tournament->ranks[left]);
        search_under(search, lower, width / 2);
        search_under(search, lower ^ 1, width / 2);
        return;
    }
    NodeId node = tournament->entrants[hope.position];
    if (hope.decision == YES && !deciders_has_incoming_slot(tournament->allocation, search->copy, node)) {
        hope.decision = THROTTLE;
        if (!beats(hope, search->best))
            return;
    }
    hope.decision = deciders_can_allocate(tournament->allocation, search->copy, node, ASK_USUAL, NULL);
    if (hope.decision != NO && beats(hope, search->best))
        search->best = hope;
}

NodeDecision node_tournament_best(NodeTournament *tournament, const ShardRouting *copy)
{
    const RoutingAllocation *allocation = tournament->allocation;
    turn_to(tournament, copy);
    Search search = {
        tournament, copy, deciders_throttle_everywhere(allocation, copy) ? THROTTLE : YES, { NO, NO_RANK, 0 }
    };
    if (tournament->count > 0)
        search_under(&search, 1, tournament->leaves);
    return (NodeDecision){ search.best.decision == NO ? ID_NONE : tournament->entrants[search.best.position],
                           search.best.decision };
}

void node_tournament_note(NodeTournament *tournament, const ShardRouting *copy, NodeId node)
{
    if (copy->primary)
        tournament->above_primaries[node] = MAX(tournament->above_primaries[node], copy->number + 1);
    rank_again(tournament, node);
}
