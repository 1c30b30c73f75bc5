/* The balancer's one array of nodes (NodeSorter). It is sorted again and again in a reroute, so ties keep the order of
 * the sort before.
 *
 * Upstream sorts it once per index just to rank the indices, and those sorts show later only in how ties fall. Here a
 * sort whose result nobody reads is postponed. It then breaks the ties of the next sort, and only those that are read.
 */
#pragma once

#include "models/elasticsearch/allocator/weight_function.h"

/* Neighbours in the order that share a `group` have yet to be sorted by the first `sorts` of the tie-breaks. */
typedef struct {
    uint32_t group, sorts;
} Tie;

struct Sorter {
    NodeId *order;
    float *weights;     /* beside `order` */
    GArray *postponed;  /* indices by which `order` has yet to be sorted, oldest first */
    GArray *tie_breaks; /* those that were postponed before the last sort; empty once no tie is left open */
    Tie *ties;          /* by node */
    uint32_t groups;
    NodeId *spare_order;
    float *spare_weights, *tie_weights;
};

Sorter *sorter_new(void);
void sorter_make_room(Sorter *sorter, uint32_t nodes);
void sorter_free(Sorter *sorter);

/* At the start of a reroute: the nodes in hash order. */
void sorter_start(Allocator *allocator);
/* Stands for a stable sort of all nodes by the index's weights. The model must not change before the next real sort. */
void sorter_postpone(Allocator *allocator, DataId index);
/* The same for each index in turn. */
void sorter_postpone_all(Allocator *allocator);
/* Weighs the first `count` nodes for the index, and sorts them. With fewer than all, none may be postponed.
 * Until sorter_catch_up, the model may change only on nodes that sorter_node has returned. */
void sorter_sort(Allocator *allocator, DataId index, uint32_t count);
/* The node at that place after the last sort. */
NodeId sorter_node(Allocator *allocator, uint32_t position);
/* Carries the postponed sorts out and breaks every tie, so that `order` can be read. */
void sorter_catch_up(Allocator *allocator);
/* Sorts the first `count` by the weights that the array holds, stale or not. */
void sorter_resort(Allocator *allocator, uint32_t count);
