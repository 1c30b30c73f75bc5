/* Nodes as the master sees them join and leave. The functions that take a `policy` are PolicyType's. */
#pragma once

#include "models/elasticsearch/master/allocator.h"

void membership_node_added(void *policy, NodeId node);
void membership_node_lost(void *policy, NodeId node);
void membership_node_back(void *policy, NodeId node);
bool membership_drain(void *policy, NodeId node, bool remove, GString *refusal);

/* Lets the drained nodes go that are empty and were told to leave. */
void membership_release_drained(Allocator *allocator);
/* Whether a silent node is still counted as present. */
bool membership_in_doubt(const RoutingAllocation *allocation);
