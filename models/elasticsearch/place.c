/* The first phase of balancer.h: unassigned copies go to the lightest node that will have them. */
#include "models/elasticsearch/balancer.h"
#include "models/elasticsearch/deciders.h"
#include "models/elasticsearch/routing.h"
#include "models/elasticsearch/sorter.h"
#include "models/elasticsearch/unassigned.h"

typedef struct {
    DataId index;
    int64_t *highest_primary; /* by node: the highest shard number among its primaries of the index, or -1 */
} Ties;

static void note_primary(Ties *ties, NodeId node, uint32_t number)
{
    ties->highest_primary[node] = MAX(ties->highest_primary[node], (int64_t)number);
}

static void prepare_ties(const Allocator *allocator, Ties *ties, DataId id)
{
    if (ties->index == id)
        return;
    ties->index = id;
    for (NodeId node = 0; node < allocator->members->len; node++)
        ties->highest_primary[node] = -1;
    const Index *index = index_at(allocator, id);
    for (uint32_t number = 0; number < index->shards; number++) {
        const Entry *primary = primary_of(allocator, index->first_shard + number);
        NodeId node = primary->state == RELOCATING ? entry_at(allocator, primary->partner)->node : primary->node;
        node = node == ID_NONE ? primary->model_node : node;
        if (node != ID_NONE)
            note_primary(ties, node, number);
    }
}

/* Upstream deals consecutive shards round the nodes by preferring the next higher primary, wrapping around. */
static bool wins_tie(int64_t challenger, int64_t holder, int64_t number)
{
    bool same_side = (challenger > number && holder > number) || (challenger < number && holder < number);
    return same_side ? challenger < holder : challenger > number && holder < number;
}

typedef struct {
    NodeId node;
    Verdict verdict;
    float weight;
} Candidate;

static Candidate lightest_node(const Allocator *allocator, const Entry *entry, const Ties *ties)
{
    Scale scale = weights_scale(allocator, entry->index, FOR_PLACING);
    Candidate best = { ID_NONE, NO, INFINITY };
    for (uint32_t i = 0; i < allocator->nodes->len; i++) {
        NodeId node = ids_at(allocator->nodes, i);
        float weight = weight_of(&scale, node);
        if (weight > best.weight)
            continue;
        bool preferred = weight < best.weight ||
                         wins_tie(ties->highest_primary[node], ties->highest_primary[best.node], entry->number);
        if (!preferred && best.verdict == YES)
            continue;
        Verdict verdict = deciders_can_allocate(allocator, entry, node, ASK_USUAL, NULL);
        if (verdict != NO && (weight < best.weight || verdict < best.verdict || (verdict == best.verdict && preferred)))
            best = (Candidate){ node, verdict, weight };
    }
    return best;
}

/* True if it is now initializing. */
static bool place(Allocator *allocator, Entry *entry, void *context)
{
    Ties *ties = context;
    if (!entry->primary && !entry_is_active(primary_of(allocator, entry->shard)))
        return false;
    prepare_ties(allocator, ties, entry->index);
    Candidate best = lightest_node(allocator, entry, ties);
    if (best.verdict == NO)
        return false;
    if (entry->primary)
        note_primary(ties, best.node, entry->number);
    if (best.verdict == THROTTLE) {
        allocator->hold = deciders_throttling_setting(allocator, entry);
        weights_pretend(allocator, entry, best.node);
        return false;
    }
    routing_initialize(allocator, entry_id(allocator, entry), best.node,
                       unassigned_reason(allocator, entry, "the lightest node that the deciders allow"));
    return true;
}

void balancer_place_unassigned(Allocator *allocator)
{
    if (allocator->inactive == 0)
        return;
    g_autofree int64_t *highest_primary = g_new0(int64_t, allocator->node_room);
    unassigned_visit(allocator, place, &(Ties){ ID_NONE, highest_primary });
}

void balancer_run(Allocator *allocator)
{
    if (allocator->nodes->len == 0)
        return;
    sorter_start(allocator);
    balancer_place_unassigned(allocator);
    balancer_move_misplaced(allocator);
    if (!allocator->placing)
        balancer_rebalance(allocator);
    weights_end_pretences(allocator);
}
