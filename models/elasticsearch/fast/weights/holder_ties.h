/* Skips: weighing and sorting a group of tied nodes for each of the earlier sorts that break their ties.
 * Safe because: an index's weight on a node rises strictly with its count. So among nodes that weigh the same without a
 * copy, each index only takes its holders to the back of whichever part of the group they are in. Nodes that are alike
 * go there by their counts. Those whose sizes differ by so little that rounding ties them go by their weights.
 * Invalidated by: a penalty, a plug-in, a count that rounding could hide, or different totals in a model without sizes;
 * all of which holder_ties_apply looks for.
 */
#pragma once

#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/fast/weights/index_spreads.h"
#include "models/elasticsearch/fast/weights/weight_sort.h"

typedef struct TiePart TiePart;

typedef struct {
    uint32_t *part_of; /* by node; 0 outside the groups */
    TiePart *parts;
    uint32_t *free_parts;
    NodeId *tied; /* the nodes of the groups that have been added */
    uint32_t count, groups;
    NodeId *open;    /* those of them that may still be tied */
    NodeId *weighed; /* for one index, with their `weights` */
    float *weights;
    WeightSort sort;
    uint64_t breaks;    /* calls of holder_ties_break */
    GArray *last_break; /* uint64_t, by index: the last of those that went through its holders */
} HolderTies;

HolderTies holder_ties_new(uint32_t node_room);
void holder_ties_clear(HolderTies *ties);

/* Whether those tied nodes may be added as a group. Any index's function will do. */
bool holder_ties_apply(const WeightFunction *function, const RoutingAllocation *allocation, const NodeId *nodes,
                       uint32_t count);
/* The group is a stretch of the model's order. */
void holder_ties_add(HolderTies *ties, const NodeId *order, uint32_t first, uint32_t count);
/* Leaves each group as stable sorts by each of the indices would, oldest first, and forgets the groups. */
void holder_ties_break(HolderTies *ties, IndexSpreads *spreads, const RoutingAllocation *allocation,
                       const DataId *sorts, uint32_t sort_count);
