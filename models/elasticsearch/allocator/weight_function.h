/* The weight of a node for an index, and the nodes in the order of their weights (WeightFunction, NodeSorter).
 *
 * All arithmetic is float32 in upstream's order, because its rounding decides which nodes tie.
 */
#pragma once

#include "models/elasticsearch/allocator/model.h"

/* What the weights of one index need besides the counts. */
typedef struct {
    const BalancerModel *model;
    const IndexCounts *counts;
    float shard_factor, index_factor, load_factor, bytes_factor, mean, index_mean;
    /* A node at or past a cap gets a penalty. INT32_MAX: no such cap. */
    int32_t copies_cap, index_primaries_cap, primaries_cap;
    int64_t primaries_penalty;
    const Extension *hooked; /* NULL unless a plug-in has the last word */
    DataId index;
    bool adds_index_last;
    bool plain; /* no cap, no sizes and no plug-in */
} WeightFunction;

typedef enum { FOR_PLACING, FOR_MOVING } Use;
enum { INDEX_PENALTY = 1000000 };

/* Whether weights follow from the counts of copies alone. */
bool weights_are_plain(const RoutingAllocation *allocation);

/* Holds until the model's total of copies changes, and no longer than the index's counts: see ops.h. */
WeightFunction weight_function(const RoutingAllocation *allocation, DataId index, Use use);

/* The weight of one copy of the index, which is the unit of the threshold. Any index's function will do. */
static inline float weight_of_one_copy(const WeightFunction *function, DataId index)
{
    if (!function->model->bytes)
        return 1;
    const IndexSizes *sizes = &function->model->sizes[index];
    return function->shard_factor + function->index_factor + function->load_factor * (float)sizes->write_load +
           function->bytes_factor * (float)sizes->largest_bytes;
}

/* The difference in weight that rebalancing leaves alone, for an index with that unit. */
static inline float weights_threshold(const RoutingAllocation *allocation, float unit)
{
    return unit * (float)MAX(allocation->settings.threshold, allocation->profile->least_threshold);
}
/* Upstream allows this much more, for rounding. */
#define THRESHOLD_SLACK 0.001F

static inline float index_mean(const RoutingAllocation *allocation, DataId index)
{
    return (float)(index_at(allocation, index)->shards * index_at(allocation, index)->copies) /
           (float)allocation->nodes->len;
}

static inline float total_term(const WeightFunction *function, NodeId node)
{
    return function->shard_factor * ((float)function->model->copies[node] - function->mean);
}

static inline float index_term(const WeightFunction *function, int32_t copies)
{
    return function->index_factor * ((float)copies - function->index_mean);
}

static inline float load_term(const WeightFunction *function, NodeId node)
{
    return function->load_factor * (float)(function->model->loads[node] - function->model->mean_load);
}

static inline float bytes_term(const WeightFunction *function, NodeId node)
{
    return function->bytes_factor * (float)(function->model->bytes[node] - function->model->mean_bytes);
}

/* The part of a weight with sizes that is the same for every index. */
static inline float node_terms(const WeightFunction *function, NodeId node)
{
    return total_term(function, node) + load_term(function, node) + bytes_term(function, node);
}

/* In a model with sizes, were the node to have so many copies of the index. */
static inline float weight_with_sizes(const WeightFunction *function, NodeId node, int32_t copies)
{
    if (function->adds_index_last)
        return node_terms(function, node) + index_term(function, copies);
    return total_term(function, node) + index_term(function, copies) + load_term(function, node) +
           bytes_term(function, node);
}

/* Without a plug-in, were the node to have so many copies and primaries of the index. */
static inline float weight_holding(const WeightFunction *function, NodeId node, int32_t copies, int32_t primaries)
{
    float weight = total_term(function, node) + index_term(function, copies);
    if (G_LIKELY(function->plain))
        return weight;
    if (function->model->bytes)
        return weight_with_sizes(function, node, copies);
    int64_t penalty = (copies >= function->copies_cap ? INDEX_PENALTY : 0) +
                      (primaries >= function->index_primaries_cap ? INDEX_PENALTY : 0) +
                      (function->model->primaries[node] >= function->primaries_cap ? function->primaries_penalty : 0);
    return weight + (float)penalty;
}

static inline float weight_of(const WeightFunction *function, NodeId node)
{
    float weight = weight_holding(function, node, function->counts->copies[node], function->counts->primaries[node]);
    if (G_LIKELY(!function->hooked))
        return weight;
    NodeWeight node_weight = { node, function->index, function->model->copies[node], function->counts->copies[node],
                               weight };
    return function->hooked->weigh(function->hooked->context, node_weight);
}

/* The model has one `order` of the nodes, with their `weights` beside it. It starts in hash order and is sorted again
 * and again in a reroute, so ties keep the order of the sort before. */
void node_sorter_start(RoutingAllocation *allocation);
/* Weighs the first `count` for the index, and sorts them. */
void node_sorter_reset(RoutingAllocation *allocation, DataId index, uint32_t count);
/* The two halves of that. The sort is stable. */
void node_sorter_weigh(const RoutingAllocation *allocation, DataId index, const NodeId *nodes, float *weights,
                       uint32_t count);
void node_sorter_sort(NodeId *nodes, float *weights, uint32_t count);
