/* Skips: weighing an index's holders again in each pass of the balancer, in order to rank the indices.
 * Safe because: the heaviest holder's weight follows from the index's counts and from its holders' terms, and the terms
 * are compared with those of the pass before.
 * Invalidated by: whatever invalidates the index's spread, and other terms on one of its holders.
 */
#pragma once

#include "models/elasticsearch/fast/weights/scales.h"

/* Forgets what differs for these scales, which from then on note the weights that they find. They go by terms, and
 * this is called at most once in a run of the balancer. False if no weight may be read. */
bool heaviest_holders_follow(Scales *scales);
/* Forgets the weight of each index that has a copy on the node. */
void heaviest_holders_forget_node(const Scales *scales, NodeId node);
