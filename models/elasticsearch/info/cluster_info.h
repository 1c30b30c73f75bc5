/* The master's last look at the disks and at the shards' sizes (InternalClusterInfoService), kept in its Monitor.
 *
 * A refresh visits nodes only. A shard's sizes in it are worked out when asked for, or noted just before it changes.
 */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

void cluster_info_refresh(Allocator *allocator);
/* Works out the disk that stands in for a node that did not answer. */
void cluster_info_refresh_mean(Allocator *allocator);
/* Brings an earlier view of the node's disk up to this moment. */
void cluster_info_look_at(const Allocator *allocator, NodeId node, DiskUsage *disk);

static inline const DiskUsage *cluster_info_disk(const Allocator *allocator, NodeId node)
{
    const DiskUsage *disk = &routing_node_at(allocator, node)->disk;
    return disk->known ? disk : &allocator->monitor.mean;
}

/* Whether it saw the node's disk. While indices are placed, the last look at a calm node stands for a new one. */
static inline bool cluster_info_has_disk(const Allocator *allocator, const RoutingNode *routing_node)
{
    return allocator->placing ? routing_node->disk.known : routing_node->answered == allocator->monitor.number;
}

/* Whether it saw the copy on its node as it is now. */
static inline bool cluster_info_saw(const Allocator *allocator, const ShardRouting *copy)
{
    return routing_node_at(allocator, copy->node)->disk.known && copy->info_number < allocator->monitor.number;
}

/* The size of a copy in that role, or 0 if the refresh saw none. */
double cluster_info_size(const Allocator *allocator, const ShardRouting *copy);
/* Call before the shard's copies, size or growth change. */
void cluster_info_note_sizes(Allocator *allocator, ShardId shard);

/* Watermark 0, 1 or 2 (low, high, flood stage) for a disk of that size. Version 8 caps the free space that it asks for.
 */
ShareOrBytes cluster_info_watermark(const Allocator *allocator, int number, double total_bytes);
/* The values have just been applied. */
void cluster_info_follow_settings(Allocator *allocator, SettingList values);

/* Negative past the watermark, 0 on it. Shares are compared as percentages of free space, as upstream does. */
static inline double watermark_margin(ShareOrBytes mark, const DiskUsage *disk, double free_bytes)
{
    return mark.is_share ? 100 * (free_bytes / disk->total_bytes) - (100 - 100 * mark.value) : free_bytes - mark.value;
}
