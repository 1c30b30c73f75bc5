/* The weight-based balancer and its three phases (BalancedShardsAllocator, LocalShardsBalancer), with upstream's loops.
 * Beside each phase are the steps of it that fast/ calls too.
 */
#pragma once

#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/deciders/deciders.h"

/* For AllocatorOps.balance. */
void balancer_allocate(RoutingAllocation *allocation);

/* Whether the balancer stops here, given `decisions` as it was earlier in its run
 * (completeEarlyOnShardAssignmentChange). */
static inline bool balancer_ends_early(const RoutingAllocation *allocation, uint64_t decisions)
{
    return allocation->simulates && allocation->profile->one_change_per_round && allocation->decisions != decisions;
}

void allocate_unassigned(RoutingAllocation *allocation);

typedef struct {
    NodeId node;
    Decision decision; /* NO if no node will have the copy */
} NodeDecision;

/* After a THROTTLE the copy goes to the node in the model alone. */
void allocate_unassigned_to(RoutingAllocation *allocation, const ShardRouting *copy, NodeDecision best);

void move_shards(RoutingAllocation *allocation);
/* MOVE_ANY_FIRST and its kin, from the two settings that say so. */
int move_shards_strategy(const RoutingAllocation *allocation);
/* The draw that orders the nodes in this reroute; lowest first. */
uint64_t move_shards_node_turn(const RoutingAllocation *allocation, NodeId node);
/* With those that are leaving. OpenSearch lists them before the node's replicas. */
uint32_t move_shards_listed_primaries(const RoutingAllocation *allocation, NodeId node);
bool move_shards_must_leave(const RoutingAllocation *allocation, const ShardRouting *copy);
/* False, with the hold noted, if the node of its primary can send no more. */
bool move_shards_can_send(RoutingAllocation *allocation, const ShardRouting *copy);
/* The first node in the model's order that says YES, or ID_NONE. A THROTTLE before it notes the hold. */
typedef NodeId DecideMove(RoutingAllocation *allocation, const ShardRouting *copy);
/* To that node, or else to one that replaces the copy's own. */
void move_shards_to_lightest(RoutingAllocation *allocation, const ShardRouting *copy, DecideMove *decide);

void balance_by_weights(RoutingAllocation *allocation);

/* The rebalancing of one index. */
typedef struct IndexBalance IndexBalance;
struct IndexBalance {
    RoutingAllocation *allocation;
    /* Reads the model's order. */
    NodeId (*sorted_node)(RoutingAllocation *allocation, uint32_t position);
    /* Offers the heavy node's candidates to balance_relocate, until one is not refused. */
    Decision (*try_relocate_shard)(IndexBalance *run, NodeId heavy, NodeId light, float delta);
    DataId index;
    float unit, threshold; /* one copy's weight, and so many of those as the setting says */
};

/* These two begin and end the phase. */
bool balance_may_start(RoutingAllocation *allocation);
void balance_note_limit(RoutingAllocation *allocation);
void balance_turn_to(IndexBalance *run, DataId index);

static inline bool balance_is_close(const IndexBalance *run, float delta)
{
    return delta <= run->threshold + THRESHOLD_SLACK;
}

/* As balancer_ends_early, after balance_move_one. Upstream tells a real move from a throttled one by there being any
 * relocation. */
static inline bool balance_ends_early(const RoutingAllocation *allocation)
{
    return allocation->simulates && allocation->profile->one_change_per_round && allocation->relocations > 0;
}

/* Swaps the nodes that hold the index or may do so to the front of the order. Returns how many there are. */
uint32_t balance_gather_relevant(const IndexBalance *run);
/* Goes through the pairs of those nodes, once sorted, until a copy moves; then sorts them again. False if none did. */
bool balance_move_one(IndexBalance *run, uint32_t relevant);
/* The node's next copy that may be rebalanced, or NULL. `searched` starts at 0. */
const ShardRouting *balance_next_candidate(const IndexBalance *run, NodeId heavy, uint32_t *searched);
/* After a THROTTLE the copy has moved in the model alone. */
Decision balance_relocate(const IndexBalance *run, const ShardRouting *copy, NodeId light, float delta);
