/* The rows of the routing table, and the counts and lists that follow from them. routing.h says how they may change. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* An unassigned copy, in the middle of a change. May move every copy in memory. */
ShardRouting *shard_routing_add(RoutingAllocation *allocation, ShardId shard, bool primary);
void shard_routing_remove(RoutingAllocation *allocation, ShardRouting *copy);

/* A copy's state, node, role and partner change only between these two. */
void shard_routing_begin_change(RoutingAllocation *allocation, ShardRouting *copy);
void shard_routing_end_change(RoutingAllocation *allocation, ShardRouting *copy);
