/* The first phase of balancer.h: unassigned copies go to the lightest node that will have them. */
#include "models/elasticsearch/balancer.h"
#include "models/elasticsearch/deciders.h"
#include "models/elasticsearch/routing.h"
#include "models/elasticsearch/unassigned.h"
#include "models/elasticsearch/weights.h"

/* The nodes as one index sees them. */
typedef struct {
    DataId index;
    uint32_t *above_primaries; /* by node: one more than the highest shard number among its primaries, or 0 */
    float *weights;            /* by node */
    float mean;                /* that the weights are for */
} Prospects;

static void note_primary(Prospects *prospects, NodeId node, uint32_t number)
{
    prospects->above_primaries[node] = MAX(prospects->above_primaries[node], number + 1);
}

static void find_primaries(const Allocator *allocator, Prospects *prospects)
{
    for (NodeId node = 0; node < allocator->members->len; node++)
        prospects->above_primaries[node] = 0;
    const Index *index = index_at(allocator, prospects->index);
    for (uint32_t number = 0; number < index->shards; number++) {
        const Entry *primary = primary_of(allocator, index->first_shard + number);
        NodeId node = primary->state == RELOCATING ? entry_at(allocator, primary->partner)->node : primary->node;
        node = node == ID_NONE ? primary->model_node : node;
        if (node != ID_NONE)
            note_primary(prospects, node, number);
    }
}

/* A placement changes the weight of its own node only, unless it changes the mean or a hook weighs. */
static void update_prospects(const Allocator *allocator, Prospects *prospects, const Scale *scale)
{
    if (prospects->index != scale->index) {
        prospects->index = scale->index;
        find_primaries(allocator, prospects);
    } else if (prospects->mean == scale->mean && !scale->hooked) {
        return;
    }
    prospects->mean = scale->mean;
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        prospects->weights[ids_at(allocator->nodes, i)] = weight_of(scale, ids_at(allocator->nodes, i));
}

typedef struct {
    NodeId node;
    Verdict verdict;
    float weight;
    uint32_t distance;
} Candidate;

static Candidate lightest_node(const Allocator *allocator, const Entry *entry, const Prospects *prospects)
{
    Candidate best = { ID_NONE, NO, INFINITY, 0 };
    const NodeId *nodes = (const NodeId *)allocator->nodes->data;
    for (uint32_t i = 0, count = allocator->nodes->len; i < count; i++) {
        float weight = prospects->weights[nodes[i]];
        /* Upstream deals consecutive shards round the nodes by preferring the next higher primary, wrapping around. */
        uint32_t distance = prospects->above_primaries[nodes[i]] - (entry->number + 1);
        /* One branch that is easy to predict, instead of four that are not. */
        if (G_LIKELY((weight > best.weight) |
                     ((weight >= best.weight) & (distance >= best.distance) & (best.verdict == YES))))
            continue;
        Verdict verdict = deciders_can_allocate(allocator, entry, nodes[i], ASK_USUAL, NULL);
        if (verdict != NO &&
            (weight < best.weight || verdict < best.verdict || (verdict == best.verdict && distance < best.distance)))
            best = (Candidate){ nodes[i], verdict, weight, distance };
    }
    return best;
}

/* True if it is now initializing. */
static bool place(Allocator *allocator, Entry *entry, void *context)
{
    Prospects *prospects = context;
    if (!entry->primary && !entry_is_active(primary_of(allocator, entry->shard)))
        return false;
    Scale scale = weights_scale(allocator, entry->index, FOR_PLACING);
    update_prospects(allocator, prospects, &scale);
    Candidate best = lightest_node(allocator, entry, prospects);
    if (best.verdict == NO)
        return false;
    if (entry->primary)
        note_primary(prospects, best.node, entry->number);
    if (best.verdict == THROTTLE) {
        allocator->hold = deciders_throttling_setting(allocator, entry);
        weights_pretend(allocator, entry, best.node);
    } else {
        routing_initialize(allocator, entry_id(allocator, entry), best.node,
                           unassigned_reason(allocator, entry, "the lightest node that the deciders allow"));
    }
    prospects->weights[best.node] = weight_of(&scale, best.node);
    return best.verdict == YES;
}

void balancer_place_unassigned(Allocator *allocator)
{
    if (allocator->inactive == 0)
        return;
    g_autofree uint32_t *above_primaries = g_new(uint32_t, allocator->node_room);
    g_autofree float *weights = g_new(float, allocator->node_room);
    unassigned_visit(allocator, place, &(Prospects){ ID_NONE, above_primaries, weights, 0 });
}
