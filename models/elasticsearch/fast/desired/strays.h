/* Skips: in the reconciler, searching the whole routing table for copies that are not on a desired node.
 * Safe because: a shard that has none gets one only through a change to its copies or to its result.
 * Invalidated by: either of those, after which the shard is searched again.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"
#include "sim/util/dirty_set.h"

typedef struct {
    DirtySet shards;
} Strays;

Strays strays_new(void);
void strays_free(Strays *strays);

static inline void strays_note_shard(const Strays *strays, ShardId shard)
{
    dirty_set_add(&strays->shards, shard);
}

/* For AllocatorOps.move_strays. */
void strays_move(Strays *strays, RoutingAllocation *allocation);
