/* Allocation filters and data tiers (DiscoveryNodeFilters, DataTierAllocationDecider). `why` may be NULL. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

bool filter_cluster_admits(const Allocator *allocator, NodeId node, GString *why);
/* The part of that which is about `_tier`. */
bool filter_cluster_tiers_admit(const Allocator *allocator, NodeId node, GString *why);
bool filter_index_admits(const Allocator *allocator, DataId index, NodeId node, GString *why);
bool filter_in_every_tier(const Allocator *allocator, NodeId node);
bool filter_tier_admits(const Allocator *allocator, DataId index, NodeId node, GString *why);

static inline bool filters_are_set(const Filters *filters)
{
    return filters->require.count + filters->include.count + filters->exclude.count > 0;
}

/* By node: whether it passes the index's filters and tiers. NULL if all that are present do. The caller frees it. */
bool *filter_admitted_nodes(const Allocator *allocator, DataId index);

/* The index-level canAllocate, from what node_attributes_refresh has worked out. */
static inline bool filter_admits(const Allocator *allocator, const IndexMetadata *index, NodeId node)
{
    return routing_node_at(allocator, node)->admits && (!index->admits || index->admits[node]);
}
