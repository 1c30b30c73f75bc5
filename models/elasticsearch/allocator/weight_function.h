/* The balancer's model: the copies on each node, and the weights that follow from them (BalancedShardsAllocator).
 *
 * The model follows the routing table. During a reroute it may also hold placements that were throttled; they are
 * undone at its end. All arithmetic is float32 in upstream's order, because its rounding decides which nodes tie.
 */
#pragma once

#include "models/elasticsearch/hooks.h"
#include "models/elasticsearch/routing/counts.h"

typedef struct {
    float least, most;
} Extremes;

typedef struct {
    Extremes terms; /* of index_term; they hold while `terms_epoch` is the balancer's */
    uint64_t terms_epoch;
    double write_load, largest_bytes; /* of one copy; see weights_add_sizes */
} IndexModel;

typedef struct {
    RoutingId copy;
    NodeId from, to; /* `from` is ID_NONE for an unassigned copy */
} SimulatedMove;

typedef struct Sorter Sorter;

struct AllocatorBalancer {
    int32_t *copies, *primaries; /* by node */
    int64_t total_copies;
    double *loads, *bytes; /* by node; NULL until weights_add_sizes */
    double mean_load, mean_bytes;
    GArray *indices;         /* IndexModel */
    GArray *simulated_moves; /* SimulatedMove */
    uint64_t epoch;          /* from 1; see weights_reset */
    Sorter *sorter;
};

/* What the weights of one index need besides the counts. */
typedef struct {
    const AllocatorBalancer *balancer;
    const IndexCounts *counts;
    float shard_factor, index_factor, load_factor, bytes_factor, mean, index_mean;
    /* A node at or past a cap gets a penalty. INT32_MAX: no such cap. */
    int32_t copies_cap, index_primaries_cap, primaries_cap;
    int64_t primaries_penalty;
    const Allocator *hooked; /* NULL unless a hook has the last word */
    DataId index;
    bool plain; /* no cap, no sizes and no hook */
} WeightFunction;

typedef enum { FOR_PLACING, FOR_MOVING } Use;
enum { INDEX_PENALTY = 1000000 };
/* Arrays by node hold whole blocks of so many, for vector loops. */
enum { NODE_BLOCK = 16 };

AllocatorBalancer *weights_new(void);
AllocatorBalancer *weights_copy(const Allocator *allocator);
void weights_free(AllocatorBalancer *balancer);
void weights_make_room(Allocator *allocator, uint32_t old_room);
void weights_add_index(Allocator *allocator);
/* Settings, nodes or an index's number of copies have changed. */
void weights_reset(Allocator *allocator);

/* In version 8, write load and bytes weigh too from now on. The refresh must not change before they are dropped. */
void weights_add_sizes(Allocator *allocator);
void weights_drop_sizes(AllocatorBalancer *balancer);

void weights_count(Allocator *allocator, const ShardRouting *copy, NodeId node, int sign);
/* Puts the copy on the node in the model alone. */
void weights_simulate_move(Allocator *allocator, ShardRouting *copy, NodeId node);
void weights_end_simulated_moves(Allocator *allocator);

/* Whether weights follow from the counts of copies alone. */
bool weights_are_plain(const Allocator *allocator);

/* Holds until the model's total of copies changes, and no longer than the index's counts. */
WeightFunction weight_function(const Allocator *allocator, DataId index, Use use);

/* The weight of one copy of the index, which is the unit of the threshold. */
float weights_of_one_copy(const Allocator *allocator, DataId index);

/* The difference in weight that rebalancing leaves alone, for an index with that unit. */
static inline float weights_threshold(const Allocator *allocator, float unit)
{
    return unit * (float)fmax(allocator->settings.threshold, allocator->profile->least_threshold);
}
/* Upstream allows this much more, for rounding. */
#define THRESHOLD_SLACK 0.001F

static inline IndexModel *index_model(const Allocator *allocator, DataId index)
{
    return &g_array_index(allocator->balancer->indices, IndexModel, index);
}

static inline float index_mean(const Allocator *allocator, DataId index)
{
    return (float)(index_at(allocator, index)->shards * index_at(allocator, index)->copies) /
           (float)allocator->nodes->len;
}

static inline float total_term(const WeightFunction *function, NodeId node)
{
    return function->shard_factor * ((float)function->balancer->copies[node] - function->mean);
}

static inline float index_term(const WeightFunction *function, int32_t copies)
{
    return function->index_factor * ((float)copies - function->index_mean);
}

static inline float load_term(const WeightFunction *function, NodeId node)
{
    return function->load_factor * (float)(function->balancer->loads[node] - function->balancer->mean_load);
}

static inline float bytes_term(const WeightFunction *function, NodeId node)
{
    return function->bytes_factor * (float)(function->balancer->bytes[node] - function->balancer->mean_bytes);
}

static inline float own_weight(const WeightFunction *function, NodeId node)
{
    float weight = total_term(function, node) + index_term(function, function->counts->copies[node]);
    if (G_LIKELY(function->plain))
        return weight;
    if (function->balancer->bytes)
        return weight + load_term(function, node) + bytes_term(function, node);
    int64_t penalty =
        (function->counts->copies[node] >= function->copies_cap ? INDEX_PENALTY : 0) +
        (function->counts->primaries[node] >= function->index_primaries_cap ? INDEX_PENALTY : 0) +
        (function->balancer->primaries[node] >= function->primaries_cap ? function->primaries_penalty : 0);
    return weight + (float)penalty;
}

static inline float weight_of(const WeightFunction *function, NodeId node)
{
    float weight = own_weight(function, node);
    if (G_LIKELY(!function->hooked))
        return weight;
    NodeWeight node_weight = { node, function->index, function->balancer->copies[node], function->counts->copies[node],
                               weight };
    return function->hooked->hooks->weigh(function->hooked, node_weight);
}
