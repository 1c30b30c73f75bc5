/* The third phase of balancer.h: index by index, copies move from heavy nodes to light ones. */
#include "models/cluster/probes/recorder.h"
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/fast/delta_bounds.h"
#include "models/elasticsearch/fast/sorter.h"
#include "models/elasticsearch/routing/routing.h"

typedef struct {
    Allocator *allocator;
    float unit, threshold; /* of the index: one copy's weight, and so many of those as the setting says */
    DataId index;
    GArray *candidates; /* the copies on `candidates_node` that may be rebalanced, in the order they are tried */
    NodeId candidates_node;
    uint32_t unsearched;
    bool model_changed;
} Rebalance;

static bool is_close(const Rebalance *run, float difference)
{
    return difference <= run->threshold + THRESHOLD_SLACK;
}

static void list_candidates_of(Rebalance *run, NodeId node)
{
    if (run->candidates_node == node)
        return;
    run->candidates_node = node;
    run->unsearched = index_at(run->allocator, run->index)->shards * (run->allocator->settings.prefer_primary ? 2 : 1);
    g_array_set_size(run->candidates, 0);
}

/* NULL past the last. The first mostly moves, so the rest are searched for only when wanted: from the highest shard
 * down, and with prefer_primary once for primaries and once for replicas. */
static ShardRouting *candidate(Rebalance *run, uint32_t position)
{
    const Allocator *allocator = run->allocator;
    const IndexMetadata *index = index_at(allocator, run->index);
    while (position >= run->candidates->len) {
        if (run->unsearched == 0)
            return NULL;
        bool wants_primary = --run->unsearched >= index->shards;
        uint32_t number = run->unsearched - (wants_primary ? index->shards : 0);
        const ShardRouting *copy = routing_on_node(allocator, index->first_shard + number, run->candidates_node);
        if (copy && copy->state == STARTED && copy->model_node == ID_NONE &&
            (!allocator->settings.prefer_primary || copy->primary == wants_primary) &&
            deciders_can_rebalance(allocator, copy, NULL) != NO)
            ids_add(run->candidates, routing_id(allocator, copy));
    }
    return routing_at(allocator, ids_at(run->candidates, position));
}

/* With primary balance on, a primary moves only if that narrows the gap in primaries. */
static bool keeps_primary(const Rebalance *run, NodeId heavy, NodeId light)
{
    const ClusterSettings *settings = &run->allocator->settings;
    const int32_t *primaries = settings->rebalance_primaries ? run->allocator->balancer->primaries
                                                             : counts_of(run->allocator, run->index)->primaries;
    return (settings->rebalance_primaries || settings->prefer_primary) && primaries[heavy] - primaries[light] < 2;
}

/* Not upstream's. An imported cluster was at rest for a cause that no dump gave, so only what has changed since time 0
 * is evened out. */
static bool rested_with_gap(const Allocator *allocator, NodeId heavy, NodeId light)
{
    if (!allocator->settings.starts_balanced || routing_node_at(allocator, light)->first_copies == 0)
        return false;
    const int32_t *copies = allocator->balancer->copies;
    int32_t heavy_gain = copies[heavy] - routing_node_at(allocator, heavy)->first_copies;
    int32_t light_gain = copies[light] - routing_node_at(allocator, light)->first_copies;
    return light_gain >= 0 || heavy_gain - light_gain < 2;
}

/* True if the nodes are to be weighed again. A throttled copy moves in the model alone, and before version 8 that
 * leaves the weights stale. */
static bool try_move(Rebalance *run, NodeId heavy, NodeId light, float difference)
{
    Allocator *allocator = run->allocator;
    if (rested_with_gap(allocator, heavy, light))
        return false;
    list_candidates_of(run, heavy);
    ShardRouting *copy = NULL;
    for (uint32_t i = 0; (copy = candidate(run, i)); i++) {
        Decision decision = deciders_can_allocate(allocator, copy, light, ASK_USUAL, NULL);
        if (decision == NO || (copy->primary && keeps_primary(run, heavy, light)))
            continue;
        run->candidates_node = ID_NONE;
        run->model_changed = true;
        if (decision == THROTTLE || deciders_can_rebalance(allocator, copy, NULL) == THROTTLE) {
            allocator->hold = deciders_throttling_setting(allocator, copy);
            weights_simulate_move(allocator, copy, light);
            return allocator->profile->throttled_move_is_progress;
        }
        routing_relocate(allocator, routing_id(allocator, copy), light,
                         allocator->is_scratch
                             ? ""
                             : recorder_reason(allocator->cluster,
                                               "rebalance: the weights differ by %.2f, past the threshold of %g",
                                               difference, (double)run->threshold));
        return true;
    }
    return false;
}

static bool all_admit(const Rebalance *run)
{
    return run->allocator->all_admit && !index_at(run->allocator, run->index)->admits;
}

/* Swaps the nodes that hold the index or may do so to the front, sorted. Returns how many there are. */
static uint32_t sort_eligible(Rebalance *run)
{
    Allocator *allocator = run->allocator;
    NodeId *order = allocator->balancer->sorter->order;
    uint32_t count = all_admit(run) ? allocator->nodes->len : 0;
    if (count == 0)
        sorter_catch_up(allocator);
    for (uint32_t i = count; i < allocator->nodes->len; i++) {
        NodeId node = order[i];
        if (counts_of(allocator, run->index)->copies[node] == 0 &&
            !filter_admits(allocator, index_at(allocator, run->index), node))
            continue;
        order[i] = order[count];
        order[count++] = node;
    }
    if (count >= 2)
        sorter_sort(allocator, run->index, count);
    return count;
}

/* False once the cluster's limit on rebalancing moves is reached. */
static bool balance_index(Rebalance *run)
{
    Allocator *allocator = run->allocator;
    float *weights = allocator->balancer->sorter->weights;
    uint32_t count = sort_eligible(run);
    run->candidates_node = ID_NONE;
    for (uint32_t low = 0, high = count - 1; count >= 2;) {
        float difference = weights[high] - weights[low];
        NodeId heavy = sorter_node(allocator, high);
        if (counts_of(allocator, run->index)->copies[heavy] == 0) {
            low = high - 1;
        } else if (is_close(run, difference)) {
            if (low == 0 || high <= 1 || weights[high - 1] - weights[0] <= run->threshold)
                break;
        } else if (difference > run->unit && try_move(run, heavy, sorter_node(allocator, low), difference)) {
            if (deciders_can_rebalance_any(allocator) != YES)
                return false;
            WeightFunction function = weight_function(allocator, run->index, FOR_MOVING);
            weights[low] = weight_of(&function, sorter_node(allocator, low));
            weights[high] = weight_of(&function, heavy);
            sorter_resort(allocator, count);
            low = 0;
            high = count - 1;
            continue;
        }
        if (++low < high)
            continue;
        low = 0;
        if (--high == 0)
            break;
    }
    return true;
}

/* False if the phase stopped at the limit. */
static bool balance_indices(Rebalance *run)
{
    Allocator *allocator = run->allocator;
    const GArray *indices = allocator->index_order;
    if (indices->len == 0)
        return true;
    g_auto(DeltaBounds) bounds = delta_bounds_start(allocator);
    sorter_postpone_all(allocator);

    for (uint32_t turn = 0; turn < indices->len; turn++) {
        float delta = 0;
        run->index = delta_bounds_take(&bounds, &delta);
        run->unit = weights_of_one_copy(allocator, run->index);
        run->threshold = weights_threshold(allocator, run->unit);
        bool settled = !run->model_changed && is_close(run, delta);
        /* Where each index has a threshold of its own, a narrower delta may still be too wide. */
        if (settled && !allocator->balancer->bytes)
            break;
        if (index_at(allocator, run->index)->frozen)
            sort_eligible(run); /* nothing of it moves, but its order breaks later ties */
        else if (all_admit(run) &&
                 (settled || (run->model_changed && is_close(run, delta_bounds_measure(allocator, run->index)))))
            sorter_postpone(allocator, run->index);
        else if (!balance_index(run))
            return false;
    }
    return true;
}

void balancer_balance_by_weights(Allocator *allocator)
{
    Decision decision = allocator->nodes->len < 2 ? NO : deciders_can_rebalance_any(allocator);
    if (decision != YES) {
        /* Whether the limit keeps anything waiting is not known without looking: the last look still counts. */
        if (decision == THROTTLE && allocator->rebalance_was_cut && !allocator->hold)
            allocator->hold = ALLOCATION "cluster_concurrent_rebalance";
        return;
    }
    g_autoptr(GArray) candidates = ids_new();
    Rebalance run = { .allocator = allocator, .candidates = candidates };
    allocator->rebalance_was_cut = !balance_indices(&run);
    if (allocator->rebalance_was_cut)
        allocator->hold = ALLOCATION "cluster_concurrent_rebalance";
}
