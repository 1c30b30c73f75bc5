/* The orders in which upstream lists the entries of its routing table. They decide which copy is served first. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Sorts the node's entries as upstream lists them. Call it before anything that depends on their order. */
void listing_sort_node(Allocator *allocator, RoutingNode *member);
/* A copy is last on its node only until upstream builds its table anew, after each reroute. */
void listing_forget_arrivals(Allocator *allocator);
/* The unassigned entries: by index priority, then shard number. Valid until the next call. */
const GArray *listing_unassigned(Allocator *allocator);
