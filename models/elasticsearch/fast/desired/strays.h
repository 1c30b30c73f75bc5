/* Skips: in the reconciler, searching the routing table for the copies that are not on a desired node, sorting them,
 * and asking the deciders about those that are known to stay where they are.
 * Safe because: each node's are kept in the rule's order. A copy that may stay is not forced off until something that
 * a can_remain reads has changed, as in dirty_shards.c. One without a free slot at either end can only note the
 * setting that holds it, which changes nothing if that is noted already.
 * Invalidated by: a change to a shard's copies, index or result, after which its strays are listed anew.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"
#include "sim/util/dirty_set.h"

typedef struct {
    DirtySet shards;    /* to be listed anew */
    DirtySet nodes;     /* whose lists may have copies of those */
    GPtrArray *of_node; /* each a GArray of Stray, in the order of the forced moves */
    DirtySet sources;   /* the nodes that may have any, in the order in which they last took their turns */
    GArray *turns;      /* Turn */
} Strays;

Strays strays_new(void);
void strays_free(Strays *strays);

/* Call before the shard's copies change, and when its index or its result has. */
static inline void strays_note_shard(const Strays *strays, const RoutingAllocation *allocation, ShardId shard)
{
    if (dirty_set_has(&strays->shards, shard))
        return;
    dirty_set_add(&strays->shards, shard);
    EACH_ROUTING (allocation, shard, copy)
        if (copy->state == STARTED)
            dirty_set_add(&strays->nodes, copy->node);
}

/* For AllocatorOps.move_strays. */
void strays_move(Strays *strays, RoutingAllocation *allocation);
