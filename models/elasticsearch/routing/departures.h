/* The copies that the cluster info saw on a node, and that have left it since (the stale part of ClusterInfo.dataPath).
 * They are kept only for a version that charges such moves to the disks.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* The copy is about to leave its node. */
void departures_note(RoutingAllocation *allocation, const ShardRouting *copy);
/* The shard's departures, the latest first. Starts from NULL, and ends with it. */
const Departure *departures_next(const RoutingAllocation *allocation, ShardId shard, const Departure *previous);
bool departures_include(const RoutingAllocation *allocation, ShardId shard, NodeId node);
