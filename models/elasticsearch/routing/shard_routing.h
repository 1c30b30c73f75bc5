/* The rows of the routing table, and the counts and lists that follow from them. routing.h says how they may change. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* An unassigned copy, in the middle of a change. May move every copy in memory. */
ShardRouting *shard_routing_add(Allocator *allocator, ShardId shard, bool primary);
void shard_routing_remove(Allocator *allocator, ShardRouting *copy);

/* A copy's state, node, role and partner change only between these two. */
void shard_routing_begin_change(Allocator *allocator, ShardRouting *copy);
void shard_routing_end_change(Allocator *allocator, ShardRouting *copy);

/* The next reroute asks whether the copy may stay. */
void shard_routing_mark_dirty(Allocator *allocator, ShardRouting *copy);
