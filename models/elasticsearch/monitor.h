/* The snapshot of disks and shard sizes, and what the master does on seeing one
 * (InternalClusterInfoService, DiskThresholdMonitor).
 *
 * A snapshot visits nodes only. A shard's sizes in it are worked out when asked for, or noted just before it changes.
 */
#pragma once

#include "models/elasticsearch/allocator.h"

/* Takes a snapshot. */
void monitor_look(Allocator *allocator);
/* Works out the disk that stands in for a node that did not answer. */
void monitor_take_mean(Allocator *allocator);
/* Takes one and acts on it: blocks, and perhaps a reroute. */
void monitor_refresh(Allocator *allocator);

/* The size of a copy in that role, or 0 if the snapshot saw none. */
double monitor_size(const Allocator *allocator, const Entry *entry);
/* Call before the shard's entries, size or growth change. */
void monitor_note_sizes(Allocator *allocator, ShardId shard);

/* Watermark 0, 1 or 2 (low, high, flood stage) for a disk of that size. Version 8 caps the free space that it asks for.
 */
ShareOrBytes monitor_watermark(const Allocator *allocator, int number, double total_bytes);
/* The values have just been applied. */
void monitor_follow_settings(Allocator *allocator, SettingList values);

/* Negative past the watermark, 0 on it. Shares are compared as percentages of free space, as upstream does. */
static inline double watermark_margin(ShareOrBytes mark, const DiskView *disk, double free_bytes)
{
    return mark.is_share ? 100 * (free_bytes / disk->total_bytes) - (100 - 100 * mark.value) : free_bytes - mark.value;
}

/* Whether a snapshot still to come could set off a move, growth aside. */
bool monitor_will_act(const Allocator *allocator);

/* For PolicyType. The ticks that could only be replaced by a later one before anything reads them are skipped. */
void monitor_look_ahead(void *policy, SimTime next_ns);
/* When the first tick that is still to come is due, and the timer's function for one. */
SimTime monitor_next_tick_ns(const Allocator *allocator);
void monitor_tick(void *policy, uint32_t argument);
