/* Changes to the routing table. Each keeps the counts that deciders read, and carries the change out on the cluster. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Unassigned. May move every copy in memory. */
RoutingId routing_add(Allocator *allocator, ShardId shard, bool primary, UnassignedReason reason);
/* Takes a copy that is not part of a relocation out of the table. Its data stays on disk. */
void routing_remove(Allocator *allocator, RoutingId id);

void routing_initialize(Allocator *allocator, RoutingId id, NodeId node, const char *reason);
/* May move every copy in memory. */
void routing_relocate(Allocator *allocator, RoutingId source, NodeId node, const char *reason);
void routing_cancel_relocation(Allocator *allocator, RoutingId source);
/* Ends all other recoveries of the primary's shard. */
void routing_fail_followers(Allocator *allocator, const ShardRouting *primary);
/* The target of a relocation is lost. Upstream takes that of a primary for the primary itself, as to its followers. */
void routing_fail_target(Allocator *allocator, const ShardRouting *target);
/* The source of a replica's relocation is lost: its target carries on as an ordinary recovery. */
void routing_orphan_target(Allocator *allocator, RoutingId source);
/* For a copy that is not part of a relocation. */
void routing_unassign(Allocator *allocator, RoutingId id, UnassignedReason reason);
/* An active replica takes over from the shard's unassigned primary. */
void routing_promote(Allocator *allocator, RoutingId id);
/* Starts the first so many copies of `recovered`, replicas first. */
void routing_start_recovered(Allocator *allocator, uint32_t count);
/* Before time 0: an unassigned copy is started on the node. */
void routing_place(Allocator *allocator, RoutingId id, NodeId node);
/* Before time 0: a started copy leaves its node without a trace, to be placed again. */
void routing_lift(Allocator *allocator, RoutingId id);

/* NULL if the node has no copy for the shard. */
ShardRouting *routing_on_node(const Allocator *allocator, ShardId shard, NodeId node);
/* Once every copy of the shard is started, other nodes delete what they hold of it. */
void routing_clean_disks(Allocator *allocator, ShardId shard);
