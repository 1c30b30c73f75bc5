/* Skips: weighing every node for every index, to find an index's lightest and heaviest.
 * Safe because: without a penalty or a plug-in, a weight follows from the node's own terms and the index's count on it,
 * and never falls as that count rises, rounding included. So the extremes for a shape bound those of all its indices,
 * and only an index's holders can pass them.
 * Invalidated by: a change to the model. Scales that are kept past one still weigh the unchanged indices as before it.
 */
#pragma once

#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/fast/weights/index_spreads.h"

#if defined(__x86_64__) && defined(__GLIBC__) && __has_attribute(target_clones)
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

/* Few indices are on all of so many nodes. */
enum { FLOORS = 4 };

/* Among the nodes of a shape. */
typedef struct {
    float floors[FLOORS];    /* the lowest weights, were each node to have the least copies; infinite past the last */
    NodeId lightest[FLOORS]; /* their nodes */
    float low_ceiling;       /* the highest of all such weights */
    float ceiling;           /* the highest, were each node to have the most copies */
    bool known;
    float open_floor; /* refused_moves.c's: the floor without the nodes that are too full; NaN until it is needed */
} ShapeWeights;

typedef struct {
    const RoutingAllocation *allocation;
    IndexSpreads *spreads;
    WeightFunction function;
    bool by_terms;        /* otherwise there are no bounds, and each answer weighs every node as it is now */
    bool goes_by_holders; /* most indices are on so few nodes that it pays to weigh those alone */
    /* The terms that all indices share, by node. An absent node's total is NaN, which is never an extreme. */
    float *totals, *loads, *bytes;
    size_t nodes;
    GArray *of_shape;    /* ShapeWeights */
    GPtrArray *ladders;  /* zone_gaps.c's, by shape and attribute; NULL until one is needed */
    bool notes_heaviest; /* see heaviest_holders.h */
} Scales;

/* Whether weights are sums of terms, as above. */
static inline bool scales_go_by_terms(const RoutingAllocation *allocation)
{
    return !allocation->extension.weigh && (allocation->model->bytes || weights_are_plain(allocation)) &&
           allocation->settings.balance_index >= 0;
}

/* The parts of a node's weight that all indices share. */
typedef struct {
    float total, load, bytes;
} NodeTerms;

static inline NodeTerms scales_terms_of(const WeightFunction *function, NodeId node)
{
    if (function->adds_index_last)
        return (NodeTerms){ node_terms(function, node), 0, 0 };
    if (function->model->bytes)
        return (NodeTerms){ total_term(function, node), load_term(function, node), bytes_term(function, node) };
    return (NodeTerms){ total_term(function, node), 0, 0 };
}

/* weight_holding, for the index of the function's mean. */
static inline float scales_add_terms(const WeightFunction *function, NodeTerms terms, int32_t copies)
{
    return terms.total + index_term(function, copies) + terms.load + terms.bytes;
}

/* There is at least one index. */
Scales scales_start(const RoutingAllocation *allocation, IndexSpreads *spreads);
void scales_clear(Scales *scales);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scales, scales_clear)

static inline float scales_weight_with(const Scales *scales, size_t node, int32_t copies)
{
    return scales_add_terms(&scales->function,
                            (NodeTerms){ scales->totals[node], scales->loads[node], scales->bytes[node] }, copies);
}

void scales_weigh_shape(Scales *scales, uint32_t number);

static inline const ShapeWeights *scales_of_shape(Scales *scales, uint32_t shape)
{
    if (G_UNLIKELY(shape >= scales->of_shape->len || !g_array_index(scales->of_shape, ShapeWeights, shape).known))
        scales_weigh_shape(scales, shape);
    return &g_array_index(scales->of_shape, ShapeWeights, shape);
}

/* No two weights of an index of that shape differ by more. */
static inline float scales_bound(Scales *scales, uint32_t shape)
{
    if (!scales->by_terms)
        return INFINITY;
    const ShapeWeights *weights = scales_of_shape(scales, shape);
    return weights->ceiling - weights->floors[0];
}

/* The delta of an index of that shape, unless it has more than the least copies on the lightest node. */
static inline float scales_delta_up_to(const ShapeWeights *weights, float heaviest_holder)
{
    return MAX(heaviest_holder, weights->low_ceiling) - weights->floors[0];
}

/* The index's highest weight less its lowest, on all nodes. */
float scales_delta(Scales *scales, DataId index);
/* Its heaviest holder's weight less the lowest of a node that holds or admits it: the most that a move could bridge. */
float scales_gap(Scales *scales, DataId index);
