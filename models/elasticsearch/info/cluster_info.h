/* The master's last look at the disks and at the shards' sizes (InternalClusterInfoService), kept in its Monitor.
 *
 * A snapshot visits nodes only. A shard's sizes in it are worked out when asked for, or noted just before it changes.
 */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

void snapshot_take(Allocator *allocator);
/* Works out the disk that stands in for a node that did not answer. */
void snapshot_take_mean(Allocator *allocator);
/* Brings an earlier view of the node's disk up to this moment. */
void snapshot_look_at(const Allocator *allocator, NodeId node, DiskView *disk);

static inline const DiskView *snapshot_disk(const Allocator *allocator, NodeId node)
{
    const DiskView *disk = &member_at(allocator, node)->disk;
    return disk->known ? disk : &allocator->monitor.mean;
}

/* Whether it saw the member's disk. While indices are placed, the last look at a calm node stands for a new one. */
static inline bool snapshot_has_disk(const Allocator *allocator, const Member *member)
{
    return allocator->placing ? member->disk.known : member->answered == allocator->monitor.number;
}

/* Whether it saw the copy on its node as it is now. */
static inline bool snapshot_saw(const Allocator *allocator, const Entry *entry)
{
    return member_at(allocator, entry->node)->disk.known && entry->snapshot < allocator->monitor.number;
}

/* The size of a copy in that role, or 0 if the snapshot saw none. */
double snapshot_size(const Allocator *allocator, const Entry *entry);
/* Call before the shard's entries, size or growth change. */
void snapshot_note_sizes(Allocator *allocator, ShardId shard);

/* Watermark 0, 1 or 2 (low, high, flood stage) for a disk of that size. Version 8 caps the free space that it asks for.
 */
ShareOrBytes snapshot_watermark(const Allocator *allocator, int number, double total_bytes);
/* The values have just been applied. */
void snapshot_follow_settings(Allocator *allocator, SettingList values);

/* Negative past the watermark, 0 on it. Shares are compared as percentages of free space, as upstream does. */
static inline double watermark_margin(ShareOrBytes mark, const DiskView *disk, double free_bytes)
{
    return mark.is_share ? 100 * (free_bytes / disk->total_bytes) - (100 - 100 * mark.value) : free_bytes - mark.value;
}
