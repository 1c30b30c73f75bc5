/* Changes to the routing table. Each keeps the counts that deciders read, and carries the change out on the cluster. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Unassigned. May move every copy in memory. */
RoutingId routing_add(RoutingAllocation *allocation, ShardId shard, bool primary, UnassignedReason reason);
RoutingId routing_add_search_replica(RoutingAllocation *allocation, ShardId shard, UnassignedReason reason);
/* Takes a copy that is not part of a relocation out of the table. Its data stays on disk. */
void routing_remove(RoutingAllocation *allocation, RoutingId id);

void routing_initialize(RoutingAllocation *allocation, RoutingId id, NodeId node, const char *reason);
/* May move every copy in memory. */
void routing_relocate(RoutingAllocation *allocation, RoutingId source, NodeId node, const char *reason);
void routing_cancel_relocation(RoutingAllocation *allocation, RoutingId source);
/* Ends all other recoveries of the primary's shard. */
void routing_fail_followers(RoutingAllocation *allocation, const ShardRouting *primary);
/* The target of a relocation is lost. Upstream takes that of a primary for the primary itself, as to its followers. */
void routing_fail_target(RoutingAllocation *allocation, const ShardRouting *target);
/* The source of a replica's relocation is lost: its target carries on as an ordinary recovery. */
void routing_orphan_target(RoutingAllocation *allocation, RoutingId source);
/* For a copy that is not part of a relocation. */
void routing_unassign(RoutingAllocation *allocation, RoutingId id, UnassignedReason reason);
/* An active replica takes over from the shard's unassigned primary. */
void routing_promote(RoutingAllocation *allocation, RoutingId id);
/* Starts the first so many copies of `recovered`, replicas first. */
void routing_start_recovered(RoutingAllocation *allocation, uint32_t count);
/* Before time 0: an unassigned copy is started on the node. */
void routing_place(RoutingAllocation *allocation, RoutingId id, NodeId node);
/* Before time 0: a started copy leaves its node without a trace, to be placed again. */
void routing_lift(RoutingAllocation *allocation, RoutingId id);

/* NULL if the node has no copy for the shard. */
const ShardRouting *routing_on_node(const RoutingAllocation *allocation, ShardId shard, NodeId node);
/* Once every copy of the shard is started, other nodes delete what they hold of it. */
void routing_clean_disks(RoutingAllocation *allocation, ShardId shard);
/* Gives failed copies a fresh start. Version 8 does so only if one of them is unassigned. */
void routing_reset_failures(RoutingAllocation *allocation);
