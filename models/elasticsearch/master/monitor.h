/* When the master refreshes its cluster info, and what it does on seeing the disks (DiskThresholdMonitor). */
#pragma once

#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/master/allocator.h"

typedef enum { UNDER_ALL_MARKS, OVER_LOW, OVER_HIGH, OVER_FLOOD } Level;

static inline Level monitor_level(const RoutingAllocation *allocation, const DiskUsage *disk)
{
    if (disk->is_cache)
        return UNDER_ALL_MARKS;
    double unreserved = disk->free_bytes - disk->reserved_bytes;
    if (watermark_margin(disk->flood, disk, disk->free_bytes) < 0)
        return OVER_FLOOD;
    if (watermark_margin(disk->high, disk, unreserved) < 0)
        return OVER_HIGH;
    double free_bytes = allocation->profile->low_mark_on_raw_free ? disk->free_bytes : unreserved;
    return watermark_margin(disk->low, disk, free_bytes) < 0 ? OVER_LOW : UNDER_ALL_MARKS;
}

void monitor_take_cluster_info(Allocator *allocator);
/* Takes it and acts on it: blocks, and perhaps a reroute. */
void monitor_refresh(Allocator *allocator);
/* Whether a refresh still to come could set off a move, growth aside. */
bool monitor_will_act(const Allocator *allocator);
/* When the next periodic refresh is due. */
SimTime monitor_next_tick_ns(const Allocator *allocator);
/* For PolicyType. */
void monitor_look_ahead(void *policy, SimTime next_ns);
