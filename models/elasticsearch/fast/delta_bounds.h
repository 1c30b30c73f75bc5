/* Skips: measuring every index's delta, its highest weight less its lowest, in order to rank the indices.
 * Safe because: the balancer takes them widest first, and a delta is measured once a bound on it is wide enough to
 * come next.
 * Invalidated by: for an index's part of the bound, a change to its copies or to the nodes. The rest is made anew for
 * each reroute.
 */
#pragma once

#include "models/elasticsearch/allocator/weight_function.h"

typedef struct {
    float delta; /* at least the true one; -1 once the index is taken */
    bool exact;
} Bound;

/* Of the model as it was at the start. It may change since, but only for indices that have been taken. */
typedef struct {
    const RoutingAllocation *allocation;
    WeightFunction function;
    /* The terms that all indices share, by node. An absent node's total is NaN, which is never an extreme. */
    float *totals, *loads, *bytes;
    size_t nodes;
    Bound *of_index;   /* beside `index_order` */
    uint32_t position; /* of the index that was taken last; at first, past the end */
    float widest;      /* its delta */
} DeltaBounds;

/* There is at least one index. */
DeltaBounds delta_bounds_start(RoutingAllocation *allocation);
/* The widest of the indices that are left, and the first among equals. */
DataId delta_bounds_take(DeltaBounds *bounds, float *delta);
void delta_bounds_clear(DeltaBounds *bounds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeltaBounds, delta_bounds_clear)

/* Of the model as it is now. */
float delta_bounds_measure(const RoutingAllocation *allocation, DataId index);
