/* How changes reach the folders above this one (RoutingChangesObserver): first the rule's observer, in
 * wiring.c, and then that of the caches.
 *
 * A scratch copy has its original's observers, so each keeps its state in the allocation that it is given.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Any of these may be NULL. None may change the routing table. */
struct RoutingObserver {
    /* A node or an index has been added, so arrays by id must grow. */
    void (*resized)(RoutingAllocation *allocation);
    /* One of the shard's copies is about to be added, changed or removed, or its size or growth is about to change. May
     * come more than once for a change. */
    void (*shard_changing)(const RoutingAllocation *allocation, ShardId shard);
    /* The copy begins (+1) or ceases (-1) to count on the node; if `simulated`, in the balancer's model alone. */
    void (*copy_counted)(RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, int sign,
                         bool simulated);
    /* It has been added, changed or removed. */
    void (*copy_changed)(RoutingAllocation *allocation, const ShardRouting *copy);
    /* Its settings, its forecasts or its number of copies have changed, or it has been rolled over or deleted. */
    void (*index_changed)(RoutingAllocation *allocation, DataId index);
    /* The node is told to delete a copy that is no longer in use. */
    void (*disk_cleaned)(RoutingAllocation *allocation, NodeId node);
    /* A node has been marked for removal or replacement, or one that is present has lost that mark. */
    void (*removals_changed)(RoutingAllocation *allocation);
    /* What settings and labels say of the nodes has been worked out afresh. */
    void (*attributes_refreshed)(RoutingAllocation *allocation);
    /* Nodes and indices have other hashes. */
    void (*reordered)(RoutingAllocation *allocation);
    /* The desired balance gets a new result for the shard, which may be the same as the last, or loses it. */
    void (*desired_changed)(RoutingAllocation *allocation, ShardId shard);
    /* In its computation: the shard's sizes are about to be replaced (-1), or have been (+1). */
    void (*sizes_replaced)(RoutingAllocation *scratch, ShardId shard, int sign);
    /* In its computation: a copy of the shard adds so many bytes to the node's free space. */
    void (*disk_charged)(RoutingAllocation *scratch, ShardId shard, NodeId node, double bytes);
};

#define NOTIFY_ONE(observer, event, ...) ((observer)->event ? (observer)->event(__VA_ARGS__) : (void)0)
#define FIRST_ARGUMENT(first, ...) (first)
/* The event's arguments follow its name, and begin with the allocation. */
#define NOTIFY(event, ...)                                                                                             \
    (NOTIFY_ONE(FIRST_ARGUMENT(__VA_ARGS__, 0)->rule_observer, event, __VA_ARGS__),                                    \
     NOTIFY_ONE(FIRST_ARGUMENT(__VA_ARGS__, 0)->cache_observer, event, __VA_ARGS__))
