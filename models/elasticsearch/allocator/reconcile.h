/* The reconciler of desired_balance.h (DesiredBalanceReconciler). It uses no weights, and acts only on a YES. */
#pragma once

#include "models/elasticsearch/info/desired.h"

void reconcile(RoutingAllocation *allocation);
/* For AllocatorOps: its second part, which moves the started copies that are not on a desired node. */
void reconcile_move_strays(RoutingAllocation *allocation);

/* The steps of that, which fast/ calls too. */
#define RECONCILE_LIMIT ALLOCATION "cluster_concurrent_rebalance"
/* Forced moves take a node's copies from the lowest group up, and rebalancing from the highest down. */
int reconcile_group(const RoutingAllocation *allocation, const ShardRouting *copy);
/* Both return whether the copy has moved. The first is for one that may not stay. */
bool reconcile_force_off(RoutingAllocation *allocation, const ShardRouting *copy);
bool reconcile_move_to_balance(RoutingAllocation *allocation, const ShardRouting *copy);
void reconcile_note_source(RoutingAllocation *allocation, NodeId node);

static inline bool reconcile_goes_before(const RoutingNode *a, const RoutingNode *b)
{
    return a->last_source != b->last_source ? a->last_source < b->last_source : a->hash < b->hash;
}
