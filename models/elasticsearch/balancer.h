/* The three phases of the weight-based balancer (BalancedShardsAllocator, LocalShardsBalancer). */
#pragma once

#include "models/elasticsearch/allocator.h"

/* For Profile.balance. */
void balancer_run(Allocator *allocator);

void balancer_place_unassigned(Allocator *allocator);
void balancer_move_misplaced(Allocator *allocator);
void balancer_rebalance(Allocator *allocator);

/* Leaves in `suspects` only the copies that must leave their nodes, or may have to. */
void balancer_clear_suspects(Allocator *allocator);

/* The draw that orders the nodes for forced moves in this reroute; lowest first. */
uint64_t balancer_node_turn(const Allocator *allocator, NodeId node);
/* MOVE_ANY_FIRST and its kin, from the two settings that say so. */
int balancer_movement_strategy(const Allocator *allocator);
