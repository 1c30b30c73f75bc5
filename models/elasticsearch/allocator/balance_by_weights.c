/* The third phase of balancer.h: index by index, copies move from heavy nodes to light ones. */
#include "models/cluster/actions.h"
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/routing/routing.h"

typedef struct {
    DataId index;
    float delta; /* its highest weight less its lowest */
} IndexDelta;

/* From the highest shard down; with prefer_primary, once for primaries and then once for replicas. */
const ShardRouting *balance_next_candidate(const IndexBalance *run, NodeId heavy, uint32_t *searched)
{
    const RoutingAllocation *allocation = run->allocation;
    const IndexMetadata *index = index_at(allocation, run->index);
    bool by_role = allocation->settings.prefer_primary;
    while (!index->kind.remote_pool && *searched < index->shards * (by_role ? 2 : 1)) {
        bool wants_primary = *searched < index->shards;
        uint32_t number = index->shards * (wants_primary ? 1 : 2) - ++*searched;
        const ShardRouting *copy = routing_on_node(allocation, index->first_shard + number, heavy);
        if (copy && copy->state == STARTED && model_simulated_node(allocation, copy) == ID_NONE &&
            (!by_role || copy->primary == wants_primary) && deciders_can_rebalance(allocation, copy, NULL) != NO)
            return copy;
    }
    return NULL;
}

/* With primary balance on, a primary moves only if that narrows the gap in primaries. */
static bool keeps_primary(const IndexBalance *run, NodeId heavy, NodeId light)
{
    const ClusterSettings *settings = &run->allocation->settings;
    const int32_t *primaries = settings->rebalance_primaries ? run->allocation->model->primaries
                                                             : index_counts(run->allocation, run->index)->primaries;
    return (settings->rebalance_primaries || settings->prefer_primary) && primaries[heavy] - primaries[light] < 2;
}

/* Not upstream's. An imported cluster was at rest for a cause that no dump gave, so only what has changed since time 0
 * is evened out. */
static bool rested_with_gap(const RoutingAllocation *allocation, NodeId heavy, NodeId light)
{
    if (!allocation->settings.starts_balanced || routing_node_at(allocation, light)->first_copies == 0)
        return false;
    const int32_t *copies = allocation->model->copies;
    int32_t heavy_gain = copies[heavy] - routing_node_at(allocation, heavy)->first_copies;
    int32_t light_gain = copies[light] - routing_node_at(allocation, light)->first_copies;
    return light_gain >= 0 || heavy_gain - light_gain < 2;
}

Decision balance_relocate(const IndexBalance *run, const ShardRouting *copy, NodeId light, float delta)
{
    RoutingAllocation *allocation = run->allocation;
    Decision decision = deciders_can_allocate(allocation, copy, light, ASK_USUAL, NULL);
    if (decision == NO || (copy->primary && keeps_primary(run, copy->node, light)))
        return NO;
    if (decision == THROTTLE || deciders_can_rebalance(allocation, copy, NULL) == THROTTLE) {
        allocation->hold = deciders_throttling_setting(allocation, copy);
        model_simulate_move(allocation, copy, light);
        return THROTTLE;
    }
    routing_relocate(allocation, routing_id(allocation, copy), light,
                     allocation->is_scratch
                         ? ""
                         : log_reason(allocation->cluster,
                                      "rebalance: the weights differ by %.2f, past the threshold of %g", delta,
                                      (double)run->threshold));
    return YES;
}

static Decision try_relocate_shard(IndexBalance *run, NodeId heavy, NodeId light, float delta)
{
    Decision decision = NO;
    uint32_t searched = 0;
    for (const ShardRouting *copy = NULL; decision == NO && (copy = balance_next_candidate(run, heavy, &searched));)
        decision = balance_relocate(run, copy, light, delta);
    return decision;
}

/* A throttled copy moves in the model alone. Before version 8 that does not count, and leaves the weights stale. */
static bool moves_between(IndexBalance *run, NodeId heavy, NodeId light, float delta)
{
    if (rested_with_gap(run->allocation, heavy, light))
        return false;
    Decision decision = run->try_relocate_shard(run, heavy, light, delta);
    return decision == YES || (decision == THROTTLE && run->allocation->profile->throttled_move_is_progress);
}

bool balance_move_one(IndexBalance *run, uint32_t relevant)
{
    RoutingAllocation *allocation = run->allocation;
    float *weights = allocation->model->weights;
    for (uint32_t high = relevant - 1; high > 0; high--) {
        NodeId heavy = run->sorted_node(allocation, high);
        for (uint32_t low = 0; low < high && index_counts(allocation, run->index)->copies[heavy] > 0; low++) {
            float delta = weights[high] - weights[low];
            if (balance_is_close(run, delta)) {
                /* The next heaviest may still be too far from the lightest. */
                if (low == 0 || high == 1 || weights[high - 1] - weights[0] <= run->threshold)
                    return false;
            } else if (delta > run->unit && moves_between(run, heavy, run->sorted_node(allocation, low), delta)) {
                WeightFunction function = weight_function(allocation, run->index, FOR_MOVING);
                weights[low] = weight_of(&function, run->sorted_node(allocation, low));
                weights[high] = weight_of(&function, heavy);
                node_sorter_sort(allocation->model->order, weights, relevant);
                return true;
            }
        }
    }
    return false;
}

uint32_t balance_gather_relevant(const IndexBalance *run)
{
    const RoutingAllocation *allocation = run->allocation;
    const int32_t *copies = index_counts(allocation, run->index)->copies;
    NodeId *order = allocation->model->order;
    uint32_t count = 0;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = order[i];
        if (copies[node] > 0 || filter_admits(allocation, run->index, node)) {
            order[i] = order[count];
            order[count++] = node;
        }
    }
    return count;
}

void balance_turn_to(IndexBalance *run, DataId index)
{
    run->index = index;
    WeightFunction function = weight_function(run->allocation, index, FOR_MOVING);
    run->unit = weight_of_one_copy(&function, index);
    run->threshold = weights_threshold(run->allocation, run->unit);
}

static int compare_deltas(const void *left, const void *right)
{
    return ORDER_OF(((const IndexDelta *)right)->delta, ((const IndexDelta *)left)->delta);
}

/* The most uneven first, and equals in hash order. */
static GArray *build_weight_ordered_indices(RoutingAllocation *allocation)
{
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(IndexDelta));
    const float *weights = allocation->model->weights;
    for (uint32_t i = 0; i < allocation->index_order->len; i++) {
        DataId index = ids_at(allocation->index_order, i);
        node_sorter_reset(allocation, index, allocation->nodes->len);
        g_array_append_vals(indices, &(IndexDelta){ index, weights[allocation->nodes->len - 1] - weights[0] }, 1);
    }
    g_array_sort(indices, compare_deltas); /* stable */
    return indices;
}

bool balance_may_start(RoutingAllocation *allocation)
{
    Decision decision = allocation->nodes->len < 2 ? NO : deciders_can_rebalance_any(allocation);
    /* Whether the limit keeps anything waiting is not known without looking: the last look still counts. */
    if (decision == THROTTLE && allocation->rebalance_was_cut && !allocation->hold)
        allocation->hold = ALLOCATION "cluster_concurrent_rebalance";
    return decision == YES;
}

void balance_note_limit(RoutingAllocation *allocation)
{
    allocation->rebalance_was_cut = deciders_can_rebalance_any(allocation) != YES;
    if (allocation->rebalance_was_cut)
        allocation->hold = ALLOCATION "cluster_concurrent_rebalance";
}

static NodeId sorted_node(RoutingAllocation *allocation, uint32_t position)
{
    return allocation->model->order[position];
}

void balance_by_weights(RoutingAllocation *allocation)
{
    if (!balance_may_start(allocation))
        return;
    IndexBalance run = { allocation, sorted_node, .try_relocate_shard = try_relocate_shard };
    g_autoptr(GArray) indices = build_weight_ordered_indices(allocation);
    for (uint32_t i = 0; i < indices->len; i++) {
        balance_turn_to(&run, g_array_index(indices, IndexDelta, i).index);
        uint32_t relevant = balance_gather_relevant(&run);
        if (relevant < 2)
            continue;
        node_sorter_reset(allocation, run.index, relevant);
        while (!index_at(allocation, run.index)->frozen && balance_move_one(&run, relevant))
            if (balance_ends_early(allocation))
                return;
    }
    balance_note_limit(allocation);
}
