/* When the master takes a refresh of the disks, and what it does on seeing one (DiskThresholdMonitor). */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Takes one and acts on it: blocks, and perhaps a reroute. */
void monitor_refresh(Allocator *allocator);
/* Whether a refresh still to come could set off a move, growth aside. */
bool monitor_will_act(const Allocator *allocator);

/* For PolicyType. The ticks that could only be replaced by a later one before anything reads them are skipped. */
void monitor_look_ahead(void *policy, SimTime next_ns);
/* When the first tick that is still to come is due, and the timer's function for one. */
SimTime monitor_next_tick_ns(const Allocator *allocator);
void monitor_tick(void *policy, uint32_t argument);
