/* When the master refreshes its cluster info, and what it does on seeing the disks (DiskThresholdMonitor). */
#pragma once

#include "models/elasticsearch/master/allocator.h"

typedef enum { UNDER_ALL_MARKS, OVER_LOW, OVER_HIGH, OVER_FLOOD } Level;
Level monitor_level(const RoutingAllocation *allocation, const DiskUsage *disk);

void monitor_take_cluster_info(Allocator *allocator);
/* Takes it and acts on it: blocks, and perhaps a reroute. */
void monitor_refresh(Allocator *allocator);
/* Whether a refresh still to come could set off a move, growth aside. */
bool monitor_will_act(const Allocator *allocator);
/* When the next periodic refresh is due. */
SimTime monitor_next_tick_ns(const Allocator *allocator);
/* For PolicyType. */
void monitor_look_ahead(void *policy, SimTime next_ns);
