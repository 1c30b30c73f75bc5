/* Allocation filters and data tiers (DiscoveryNodeFilters, DataTierAllocationDecider). `why` may be NULL. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

bool filter_cluster_admits(const RoutingAllocation *allocation, NodeId node, GString *why);
/* The part of that which is about `_tier`. */
bool filter_cluster_tiers_admit(const RoutingAllocation *allocation, NodeId node, GString *why);
bool filter_index_admits(const RoutingAllocation *allocation, DataId index, NodeId node, GString *why);
/* OpenSearch's pools: searchable snapshots on warm nodes, and all else on nodes with the role data. */
bool filter_pool_admits(const RoutingAllocation *allocation, DataId index, NodeId node, GString *why);
bool filter_has_frozen_cache(const RoutingAllocation *allocation, DataId index, NodeId node, GString *why);
bool filter_frozen_node_admits(const RoutingAllocation *allocation, DataId id, NodeId node, GString *why);
/* Whether the index may lie on a frozen-only node, and counts against the frozen tier's limit on shards. */
bool filter_is_frozen(IndexKind kind, Words tier_preference);
/* Whether a node that is up has one of these roles. */
bool filter_has_tier(const Cluster *cluster, Words preference);
bool filter_in_every_tier(const RoutingAllocation *allocation, NodeId node);
bool filter_tier_admits(const RoutingAllocation *allocation, DataId index, NodeId node, GString *why);

static inline bool filters_are_set(const Filters *filters)
{
    return filters->require.count + filters->include.count + filters->exclude.count > 0;
}

/* By node: whether it passes the index's filters and tiers. NULL if all that are present do. The caller frees it. */
bool *filter_admitted_nodes(const RoutingAllocation *allocation, DataId index);
/* All that this reads of the index, as text. The caller frees it. */
char *filter_describe_index(const RoutingAllocation *allocation, DataId index);

/* What node_attributes_refresh has got from that. Indices with the same description share it. */
static inline const bool *filter_index_nodes(const RoutingAllocation *allocation, DataId index)
{
    return allocation->admitted.by_index->pdata[index];
}

static inline bool filter_admits_all(const RoutingAllocation *allocation, DataId index)
{
    return allocation->admitted.all_by_cluster && !filter_index_nodes(allocation, index);
}

/* The index-level canAllocate. */
static inline bool filter_admits(const RoutingAllocation *allocation, DataId index, NodeId node)
{
    const bool *by_index = filter_index_nodes(allocation, index);
    return allocation->admitted.by_cluster[node] && (!by_index || by_index[node]);
}
