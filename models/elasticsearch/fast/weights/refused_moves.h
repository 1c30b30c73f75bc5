/* Skips: ranking the indices and sorting the nodes for an index that is uneven, when the deciders refuse each of the
 * moves that would even it out. One heavy and one light node can leave many such indices, round after round.
 * Safe because: the deciders are asked about every copy and node that the rule could ask about, in whatever order. The
 * sort of the fruitless pass is postponed, not dropped.
 * Invalidated by: any move. Nothing outlives the scales.
 */
#pragma once

#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/fast/weights/scales.h"

/* True only if no copy of the index may go to a node that is lighter than its own by more than the threshold. */
bool refused_moves_are_all(Scales *scales, const IndexBalance *of_index);
