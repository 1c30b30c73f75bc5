/* Skips: the sorts of the nodes for the copies that must move, when only the first of some equals is wanted.
 * Safe because: the sorts are stable, so that node is the lightest of them in the sort before the last, and so on back
 * to the order in which they began. An index leaves tied those that do not hold it, so most steps need only its
 * holders. Invalidated by: any change to the model that it is not told of.
 */
#pragma once

#include "models/elasticsearch/allocator/balancer.h"

typedef struct SortHistory SortHistory;

SortHistory *sort_history_new(uint32_t node_room);
void sort_history_free(SortHistory *history);

/* From the model's order, which stays as it is from now on. Weights go by terms, as in scales.h. */
void sort_history_start(SortHistory *history, const RoutingAllocation *allocation);
void sort_history_note_sort(SortHistory *history, DataId index);
/* The copy is about to move to the node. */
void sort_history_note_move(SortHistory *history, const RoutingAllocation *allocation, const ShardRouting *copy,
                            NodeId target);
/* The first of the nodes, which are in the model's order and weigh the same in the last sort. The list is used up. */
NodeId sort_history_first_of(SortHistory *history, const RoutingAllocation *allocation, NodeId *tied, uint32_t count);
