/* The master's last look at the disks and at the shards' sizes (InternalClusterInfoService).
 *
 * A refresh visits nodes only. A shard's sizes in it are worked out when asked for, or noted just before it changes.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

void cluster_info_refresh(RoutingAllocation *allocation);
/* Its first part, for some nodes. */
void cluster_info_refresh_nodes(RoutingAllocation *allocation, const GArray *nodes);
/* Its second part: works out the disk that stands in for a node that did not answer. */
void cluster_info_refresh_mean(RoutingAllocation *allocation);
/* Brings an earlier view of the node's disk up to this moment. */
void cluster_info_look_at(const RoutingAllocation *allocation, NodeId node, DiskUsage *disk);

static inline const DiskUsage *cluster_info_disk(const RoutingAllocation *allocation, NodeId node)
{
    const DiskUsage *disk = &routing_node_at(allocation, node)->disk;
    return disk->known ? disk : &allocation->info.mean;
}

/* Whether it saw the node's disk. It may have left since. */
static inline bool cluster_info_has_disk(const RoutingAllocation *allocation, const RoutingNode *routing_node)
{
    return routing_node->disk.known || routing_node->left_in == allocation->info.number;
}

/* Whether it saw the copy on its node as it is now. */
static inline bool cluster_info_saw(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return routing_node_at(allocation, copy->node)->disk.known && copy->info_number < allocation->info.number;
}

/* The size of a copy in that role, or 0 if the cluster info saw none. */
double cluster_info_size(const RoutingAllocation *allocation, const ShardRouting *copy);
/* Call before the shard's copies, size or growth change. */
void cluster_info_note_sizes(const RoutingAllocation *allocation, ShardId shard);
/* What that would note. For a growing shard it may differ by a byte from one moment to the next. */
ShardSizes cluster_info_peek_sizes(const RoutingAllocation *allocation, ShardId shard);

static inline const ShardSizes *cluster_info_sizes(const RoutingAllocation *allocation, ShardId shard)
{
    const ShardSizes *sizes = &g_array_index(allocation->info.sizes, ShardSizes, shard);
    if (sizes->info_number != allocation->info.number)
        cluster_info_note_sizes(allocation, shard);
    return sizes;
}

/* Watermark 0, 1 or 2 (low, high, flood stage) for a disk of that size. Version 8 caps the free space that it asks for.
 */
ShareOrBytes cluster_info_watermark(const RoutingAllocation *allocation, int number, double total_bytes);
/* The values have just been applied. */
void cluster_info_follow_settings(RoutingAllocation *allocation, SettingList values);

/* Negative past the watermark, 0 on it. Shares are compared as percentages of free space, as upstream does. */
static inline double watermark_margin(ShareOrBytes mark, const DiskUsage *disk, double free_bytes)
{
    return mark.is_share ? 100 * (free_bytes / disk->total_bytes) - (100 - 100 * mark.value) : free_bytes - mark.value;
}
