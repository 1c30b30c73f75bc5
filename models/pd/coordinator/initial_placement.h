/* Where regions start: at time 0, and when a table is made. */
#pragma once

#include "models/pd/core/pd_cluster.h"

/* Tables with a placement are put there. The others are split to size, spread evenly and at random within their
 * rules, and brought to rest. PD scatters at random on its first day too, so an aged start is the same as a fresh one.
 */
void initial_placement_at_start(PdCluster *pd);
/* An empty table is cut off the end of the key space, so it starts on the last region's stores. One with data in it is
 * scattered, as an import would do. */
void initial_placement_of_table(PdCluster *pd, DataId table);
/* Gives a region without peers the emptiest stores that its rules allow, if there are any. */
void initial_placement_of_region(PdCluster *pd, ShardId region);
