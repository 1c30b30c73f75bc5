/* The accessors of routing_allocation.h, for code that may write. No decider includes this. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

static inline RoutingNode *routing_node_mut(RoutingAllocation *allocation, NodeId node)
{
    return &g_array_index(allocation->routing_nodes, RoutingNode, node);
}

static inline IndexMetadata *index_mut(RoutingAllocation *allocation, DataId index)
{
    return &g_array_index(allocation->indices, IndexMetadata, index);
}

static inline ShardRoutingTable *shard_table_mut(RoutingAllocation *allocation, ShardId shard)
{
    return &g_array_index(allocation->shard_tables, ShardRoutingTable, shard);
}

static inline ShardRouting *routing_mut(RoutingAllocation *allocation, RoutingId id)
{
    return &g_array_index(allocation->routings, ShardRouting, id);
}

static inline ShardRouting *routing_for_writing(RoutingAllocation *allocation, const ShardRouting *copy)
{
    return routing_mut(allocation, routing_id(allocation, copy));
}
