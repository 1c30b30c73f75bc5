/* Skips: weighing and sorting a group of tied nodes for each of the earlier sorts that break their ties.
 * Safe because: among nodes with the same terms of their own, an index's weight rises strictly with its count. So each
 * index only takes its holders to the back of whichever part of the group they are in.
 * Invalidated by: nodes with different terms, a penalty, a plug-in, or a count that rounding could hide; all of which
 * holder_ties_apply looks for.
 */
#pragma once

#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/fast/weights/index_spreads.h"

typedef struct TiePart TiePart;

typedef struct {
    uint32_t *part_of; /* by node; 0 outside the groups */
    TiePart *parts;
    uint32_t *free_parts;
    NodeId *tied; /* the nodes of the groups that have been added */
    uint32_t count, groups;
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
