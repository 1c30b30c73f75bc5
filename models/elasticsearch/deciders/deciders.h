/* The allocation deciders, asked together: the worst decision counts.
 *
 * With a `why`, the decider that gave that decision appends "name: reason"; without one, no text is made.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

typedef enum { YES, THROTTLE, NO } Decision;

/* Who is asking, as some deciders do not bind everyone. */
typedef enum {
    ASK_USUAL = 1,
    ASK_FORCED_PRIMARY = 2,      /* a primary whose data is on that node and that all nodes refused */
    ASK_COMMAND = 4,             /* a manual move */
    ASK_REPLACEMENT = 8,         /* the second try for a copy on a node being replaced */
    ASK_RECONCILER = 16,         /* a move towards the desired balance */
    ASK_LEASED = ASK_RECONCILER, /* a replica back to its data: like that move, it may go to a replacing node */
} AllocationMode;

Decision deciders_can_allocate(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                               AllocationMode mode, GString *why);
Decision deciders_can_remain(const RoutingAllocation *allocation, const ShardRouting *copy, GString *why);
Decision deciders_can_rebalance(const RoutingAllocation *allocation, const ShardRouting *copy, GString *why);
Decision deciders_can_rebalance_any(const RoutingAllocation *allocation);

/* Tells of every decider that objects, as the explain API does. `decider` is static. */
typedef enum { QUERY_ALLOCATE, QUERY_REMAIN, QUERY_REBALANCE } Query;
typedef void Listener(const char *decider, Decision decision, const char *reason, void *context);
Decision deciders_hear_all(const RoutingAllocation *allocation, Query query, const ShardRouting *copy, NodeId node,
                           Listener *listen, void *context);

/* Whether a rule on where copies may lie, as opposed to a limit or a switch, keeps the copy off the node. */
bool deciders_bar(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node);

/* Whether allocation is enabled for the copy. */
bool deciders_enable(const RoutingAllocation *allocation, const ShardRouting *copy);

/* False if no rule about the node as a whole (its disk, its total of copies) wants any copy off it. */
bool deciders_node_is_over_limit(const RoutingAllocation *allocation, NodeId node);
/* Whether some can_remain does not say what it reads, so that any change may drive any copy off its node. */
bool deciders_ask_every_time(const RoutingAllocation *allocation);
/* Whether the node could take a peer recovery of the copy, or its primary's node send one, without a THROTTLE. */
bool deciders_has_incoming_slot(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node);
bool deciders_has_outgoing_slot(const RoutingAllocation *allocation, const ShardRouting *copy);
/* If true, every node says THROTTLE or NO to the copy. */
bool deciders_throttle_everywhere(const RoutingAllocation *allocation, const ShardRouting *copy);
/* Whether the node has an ordinary outgoing slot. */
bool deciders_node_can_send(const RoutingAllocation *allocation, NodeId node);
/* The setting behind a THROTTLE for the copy. */
const char *deciders_throttling_setting(const RoutingAllocation *allocation, const ShardRouting *copy);
/* The setting that limits a node's ordinary recoveries in that direction. */
const char *deciders_slot_setting(const RoutingAllocation *allocation, bool outgoing);

/* For the deciders themselves: `return SAY(NO, why, ...)`. The arguments are not evaluated without a `why`. */
#define SAY(decision, why, ...) ((why) ? g_string_append_printf(why, __VA_ARGS__) : (void)0, (decision))

typedef Decision NodeRule(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why);
NodeRule awareness_spread;
NodeRule target_pool, search_replica_allocation, searchable_snapshots_enable;
NodeRule warm_disk_threshold_allocate, warm_disk_threshold_remain;
NodeRule disk_threshold_allocate, disk_threshold_remain, disk_threshold_fits;
NodeRule shards_limit_allocate, shards_limit_remain, load_awareness_allocate, load_awareness_remain;
NodeRule throttling_allocate, concurrent_recoveries_allocate;
/* If true, the node says NO to every started copy. */
bool disk_threshold_bars_moves(const RoutingAllocation *allocation, NodeId node);
bool disk_threshold_is_over_limit(const RoutingAllocation *allocation, NodeId node);
bool shards_limit_is_over_limit(const RoutingAllocation *allocation, NodeId node);
bool load_awareness_is_over_limit(const RoutingAllocation *allocation, NodeId node);
