/* The balancer's one array of nodes (NodeSorter).
 *
 * Upstream sorts it once per index just to rank the indices, and those sorts show later only in how ties fall. Here a
 * sort whose result nobody reads is postponed, and then serves as a tie-break for the next that is read.
 */
#pragma once

#include "models/elasticsearch/weights.h"

/* At the start of a reroute: the nodes in hash order. */
void sorter_start(Allocator *allocator);
/* Stands for a stable sort of all nodes by the index's weights. The model must not change before the next real sort. */
void sorter_postpone(Allocator *allocator, DataId index);
/* Carries the postponed sorts out. */
void sorter_catch_up(Allocator *allocator);
/* Weighs the first `count` nodes for the index, and sorts them. With fewer than all, none may be postponed. */
void sorter_sort(Allocator *allocator, DataId index, uint32_t count);
/* Sorts the first `count` by the weights that the array holds, stale or not. */
void sorter_resort(Allocator *allocator, uint32_t count);
