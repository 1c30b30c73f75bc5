/* Skips: the sorts of the model's order that nobody reads, such as the one for each index that only ranks the indices.
 * Safe because: those show later only in how ties fall. Such a sort is postponed; it then breaks the ties of the next
 * sort, and only those that are read. Gathering the nodes that are at the front already is skipped too, and swaps none.
 * Invalidated by: a change to the model, so each function below says what may change after it.
 */
#pragma once

#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/fast/weights/holder_ties.h"
#include "models/elasticsearch/fast/weights/weight_sort.h"

/* Neighbours in the order that share a `group` have yet to be sorted by the first `sorts` of the tie-breaks. */
typedef struct {
    uint32_t group, sorts;
} Tie;

typedef struct LazySorter {
    GArray *postponed;  /* indices by which `order` has yet to be sorted, oldest first */
    GArray *tie_breaks; /* those that were postponed before the last sort; empty once no tie is left open */
    Tie *ties;          /* by node */
    uint32_t groups;
    uint32_t front;     /* how many nodes the sorts are of */
    const bool *admits; /* they are those that this admits, as in filter_index_nodes; */
    bool with_strays;   /* or those and some others */
    bool gathered;      /* if not, they are all nodes */
    float *tie_weights;
    WeightSort sort;
    HolderTies holder_ties;
} LazySorter;

LazySorter *lazy_sorter_new(uint32_t nodes);
void lazy_sorter_free(LazySorter *sorter);

/* At the start of a reroute: the nodes in hash order. */
void lazy_sorter_start(RoutingAllocation *allocation);
/* balance_gather_relevant. The sorts from now on are of those nodes; until the first call they are of all. */
uint32_t lazy_sorter_gather(const IndexBalance *run);
/* Stands for a stable sort by the index's weights. The model must not change before the next real sort. */
void lazy_sorter_postpone(RoutingAllocation *allocation, DataId index);
/* The same for each index in turn. */
void lazy_sorter_postpone_all(RoutingAllocation *allocation);
/* Weighs those nodes, which are `count`, for the index, and sorts them.
 * Until lazy_sorter_catch_up, the model may change only on nodes that lazy_sorter_node has returned. */
void lazy_sorter_sort(RoutingAllocation *allocation, DataId index, uint32_t count);
/* The node at that place after the last sort. */
NodeId lazy_sorter_node(RoutingAllocation *allocation, uint32_t position);
/* Carries the postponed sorts out and breaks every tie, so that `order` can be read. */
void lazy_sorter_catch_up(RoutingAllocation *allocation);
