/* How changes reach the folders above this one (RoutingChangesObserver). system.c lists the observers.
 *
 * A scratch copy has its original's list, so an observer keeps its state in the allocator that it is given.
 */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Any of these may be NULL. None may change the routing table. */
struct RoutingObserver {
    /* One of the shard's copies is about to be added, changed or removed. May come more than once for a change. */
    void (*shard_changing)(Allocator *allocator, ShardId shard);
    /* The copy begins (+1) or ceases (-1) to count as a copy on the node. It is in the middle of a change. */
    void (*copy_counted)(Allocator *allocator, const ShardRouting *copy, NodeId node, int sign);
    /* A node has been marked for removal or replacement, or one that is present has lost that mark. */
    void (*removals_changed)(Allocator *allocator);
    /* What settings and labels say of the nodes has been worked out afresh. */
    void (*attributes_refreshed)(Allocator *allocator);
};

static inline void notify_shard_changing(Allocator *allocator, ShardId shard)
{
    for (size_t i = 0; i < allocator->observer_count; i++)
        if (allocator->observers[i].shard_changing)
            allocator->observers[i].shard_changing(allocator, shard);
}

static inline void notify_copy_counted(Allocator *allocator, const ShardRouting *copy, int sign)
{
    for (size_t i = 0; i < allocator->observer_count; i++)
        if (allocator->observers[i].copy_counted)
            allocator->observers[i].copy_counted(allocator, copy, copy->node, sign);
}

static inline void notify_removals_changed(Allocator *allocator)
{
    for (size_t i = 0; i < allocator->observer_count; i++)
        if (allocator->observers[i].removals_changed)
            allocator->observers[i].removals_changed(allocator);
}

static inline void notify_attributes_refreshed(Allocator *allocator)
{
    for (size_t i = 0; i < allocator->observer_count; i++)
        if (allocator->observers[i].attributes_refreshed)
            allocator->observers[i].attributes_refreshed(allocator);
}
