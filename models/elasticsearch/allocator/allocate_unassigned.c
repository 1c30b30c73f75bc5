/* The first phase of balancer.h: unassigned copies go to the lightest node that will have them. */
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/routing/routing.h"

/* The node with the next higher primary of the index wins, wrapping around. That deals consecutive shards round them.
 */
static bool wins_tie(uint32_t number, uint32_t above_primaries, uint32_t above_rivals)
{
    bool is_higher = above_primaries > number;
    return is_higher != (above_rivals > number) ? is_higher : above_primaries < above_rivals;
}

static NodeDecision decide_allocate_unassigned(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    g_autofree uint32_t *above = g_new(uint32_t, allocation->node_room);
    model_find_highest_primaries(allocation, copy->index, above);
    WeightFunction function = weight_function(allocation, copy->index, FOR_PLACING);
    NodeDecision best = { ID_NONE, NO };
    float least_weight = INFINITY;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        float weight = weight_of(&function, node);
        Decision decision = weight > least_weight ? NO : deciders_can_allocate(allocation, copy, node, ASK_USUAL, NULL);
        if (decision == NO)
            continue;
        if (weight < least_weight || decision < best.decision ||
            (decision == best.decision && wins_tie(copy->number, above[node], above[best.node]))) {
            best = (NodeDecision){ node, decision };
            least_weight = weight;
        }
    }
    return best;
}

void allocate_unassigned_to(RoutingAllocation *allocation, const ShardRouting *copy, NodeDecision best)
{
    if (best.decision == YES) {
        routing_initialize(allocation, routing_id(allocation, copy), best.node,
                           unassigned_reason(allocation, copy, "the lightest node that the deciders allow"));
    } else if (best.decision == THROTTLE) {
        model_simulate_move(allocation, copy, best.node);
        allocation->hold = deciders_throttling_setting(allocation, copy);
    }
}

static bool allocate(RoutingAllocation *allocation, const ShardRouting *copy, G_GNUC_UNUSED void *context)
{
    NodeDecision best = decide_allocate_unassigned(allocation, copy);
    allocate_unassigned_to(allocation, copy, best);
    return best.decision == YES;
}

void allocate_unassigned(RoutingAllocation *allocation)
{
    unassigned_visit(allocation, allocate, NULL);
}
