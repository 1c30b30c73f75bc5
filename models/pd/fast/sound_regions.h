/* The regions with which no checker could find fault. In a lap of the patrol that is nearly all of them.
 *
 * Skips: fitting such a region to its rule, and asking the checkers.
 * Safe: it has just the voters that its one rule wants, none to be replaced or better isolated, and is too large to
 * merge.
 * Invalidated by: nothing, as it keeps nothing.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

/* False says nothing. The region exists. */
bool sound_regions_contain(const PdCluster *pd, ShardId region);
