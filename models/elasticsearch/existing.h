/* The steps of a reroute that look at what is on the nodes' disks (PrimaryShardAllocator, ReplicaShardAllocator). */
#pragma once

#include "models/elasticsearch/allocator.h"

/* Places the unassigned entries that some disk has data for, and holds back those that must wait. */
void existing_allocate(Allocator *allocator);
/* Whether the node's disk has a copy that may become the primary. */
bool existing_in_sync(const Allocator *allocator, ShardId shard, NodeId node);
