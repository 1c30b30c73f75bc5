/* Changes to the routing table. Each keeps the counts that deciders read, and carries the change out on the cluster. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Unassigned. May move every entry in memory. */
EntryId routing_add(Allocator *allocator, ShardId shard, bool primary, UnassignedReason reason);
/* Takes an entry that is not part of a relocation out of the table. Its data stays on disk. */
void routing_remove(Allocator *allocator, EntryId id);

void routing_initialize(Allocator *allocator, EntryId id, NodeId node, const char *reason);
/* May move every entry in memory. */
void routing_relocate(Allocator *allocator, EntryId source, NodeId node, const char *reason);
void routing_cancel_relocation(Allocator *allocator, EntryId source);
/* Ends all other recoveries of the primary's shard. */
void routing_fail_followers(Allocator *allocator, const ShardRouting *primary);
/* The target of a relocation is lost. Upstream takes that of a primary for the primary itself, as to its followers. */
void routing_fail_target(Allocator *allocator, const ShardRouting *target);
/* The source of a replica's relocation is lost: its target carries on as an ordinary recovery. */
void routing_orphan_target(Allocator *allocator, EntryId source);
/* For an entry that is not part of a relocation. */
void routing_unassign(Allocator *allocator, EntryId id, UnassignedReason reason);
/* An active replica takes over from the shard's unassigned primary. */
void routing_promote(Allocator *allocator, EntryId id);
/* Starts the first so many entries of `recovered`, replicas first. */
void routing_start_recovered(Allocator *allocator, uint32_t count);
/* Before time 0: an unassigned entry is started on the node. */
void routing_place(Allocator *allocator, EntryId id, NodeId node);
/* Before time 0: a started entry leaves its node without a trace, to be placed again. */
void routing_lift(Allocator *allocator, EntryId id);

/* NULL if the node has no entry for the shard. */
ShardRouting *routing_entry_on(const Allocator *allocator, ShardId shard, NodeId node);
/* Once every copy of the shard is started, other nodes delete what they hold of it. */
void routing_clean_disks(Allocator *allocator, ShardId shard);
