/* Skips: trying the pairs of nodes for an index that is uneven only between zones, when awareness lets none of its
 * copies leave its zone. A zone is a value of one awareness attribute.
 * Safe because: the decider itself has refused the other zones to each copy that could be rebalanced, and within a zone
 * the rule moves nothing between weights that are close. The sort of the fruitless pass is postponed, not dropped.
 * Invalidated by: what invalidates the index's spread, for the refusals; and the scales, for the order of the nodes.
 */
#pragma once

#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/fast/weights/scales.h"

/* Whether no copy of the index can move to a node that is lighter by more than the threshold. If awareness does not
 * confine the index, this is whether scales_gap is close. */
bool zone_gaps_are_close(Scales *scales, const IndexBalance *of_index);
