/* The orders in which upstream lists the copies of its routing table. They decide which copy is served first. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Of two RoutingIds on one node; the context is the allocation. */
int listing_compare(const void *left, const void *right, void *context);
/* Sorts the node's copies as upstream lists them. Call it before anything that depends on their order. */
void listing_sort_node(RoutingAllocation *allocation, NodeId node);
/* A copy is last on its node only until upstream builds its table anew, after each reroute. */
void listing_forget_arrivals(RoutingAllocation *allocation);
/* The unassigned copies: by index priority, then shard number. Valid until the next call. */
const GArray *listing_unassigned(RoutingAllocation *allocation);
/* How many of the indices that exist have no higher hash. */
uint32_t listing_indices_up_to(const RoutingAllocation *allocation, uint64_t hash);
/* In `index_order`. */
uint32_t listing_place_of_index(const RoutingAllocation *allocation, DataId index);
