/* The rows of the routing table, and the counts and lists that follow from them. routing.h says how they may change. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* An unassigned entry, in the middle of a change. May move every entry in memory. */
ShardRouting *entries_add(Allocator *allocator, ShardId shard, bool primary);
void entries_remove(Allocator *allocator, ShardRouting *entry);

/* An entry's state, node, role and partner change only between these two. */
void entries_begin_change(Allocator *allocator, ShardRouting *entry);
void entries_end_change(Allocator *allocator, ShardRouting *entry);

/* The next reroute asks whether the entry may stay. */
void entries_mark_dirty(Allocator *allocator, ShardRouting *entry);
