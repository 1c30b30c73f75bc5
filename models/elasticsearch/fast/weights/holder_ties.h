/* Skips: weighing and sorting a group of tied nodes for each of the earlier sorts that break their ties.
 * Safe because: among nodes with the same terms of their own, an index's weight rises strictly with its count. So each
 * index only takes its holders to the back of whichever part of the group they are in.
 * Invalidated by: nodes with different terms, a penalty, a plug-in, or a count that rounding could hide; all of which
 * holder_ties_apply looks for.
 */
#pragma once

#include "models/elasticsearch/fast/weights/index_spreads.h"

typedef struct TiePart TiePart;

typedef struct {
    uint32_t *part_of; /* by node; 0 outside the group */
    TiePart *parts;
    uint32_t *free_parts;
    NodeId *spare_nodes;
} HolderTies;

HolderTies holder_ties_new(uint32_t node_room);
void holder_ties_clear(HolderTies *ties);

typedef struct {
    NodeId *nodes;
    uint32_t count;
    const DataId *sorts; /* oldest first; there is at least one */
    uint32_t sort_count;
} TiedGroup;

bool holder_ties_apply(const RoutingAllocation *allocation, TiedGroup group);
/* Leaves the nodes as stable sorts by each of the indices would. */
void holder_ties_break(const HolderTies *ties, IndexSpreads *spreads, const RoutingAllocation *allocation,
                       TiedGroup group);
