/* The steps of a reroute that look at what is on the nodes' disks (PrimaryShardAllocator, ReplicaShardAllocator). */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Places the unassigned copies that some disk has data for, and holds back those that must wait. */
void gateway_allocate(RoutingAllocation *allocation);
/* Whether the node's disk has a copy that may become the primary. */
bool gateway_in_sync(const RoutingAllocation *allocation, ShardId shard, NodeId node);
/* The next copy after `stored` (or the first, after NULL) that lies unused on a node that can be asked. */
const Copy *gateway_next_on_disk(const RoutingAllocation *allocation, ShardId shard, const Copy *stored);
