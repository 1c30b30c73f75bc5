/* The three phases of the weight-based balancer (BalancedShardsAllocator, LocalShardsBalancer). */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* For Profile.balance. */
void balancer_run(Allocator *allocator);

/* A throttled copy goes to its node in the model alone, which shows only in later choices. So the last of them are
 * returned instead, to be placed if such a choice comes. The routing table must not change before that. */
GArray *balancer_allocate_unassigned(Allocator *allocator);
void balancer_place_postponed(Allocator *allocator, GArray *postponed);
/* False if there is none to move. */
bool balancer_find_misplaced(Allocator *allocator);
void balancer_move_shards(Allocator *allocator);
void balancer_balance_by_weights(Allocator *allocator);

/* Whether all of the node's copies must be asked if they may stay. */
bool balancer_node_is_dirty(const Allocator *allocator, NodeId node);
/* Leaves in `suspects` only the copies that must leave their nodes, or may have to. */
void balancer_clear_dirty_shards(Allocator *allocator);

/* The draw that orders the nodes for forced moves in this reroute; lowest first. */
uint64_t balancer_node_turn(const Allocator *allocator, NodeId node);
/* MOVE_ANY_FIRST and its kin, from the two settings that say so. */
int balancer_movement_strategy(const Allocator *allocator);
