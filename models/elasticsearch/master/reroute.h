/* One reroute (AllocationService). There is no periodic one: each follows something that happened. */
#pragma once

#include "models/elasticsearch/master/allocator.h"

/* Requests made at one instant merge into one reroute, after the copies that have recovered are started. */
void reroute_soon(Allocator *allocator);
void reroute_now(Allocator *allocator);
/* Whether a reroute is asked for, or a delayed replica will ask for one. */
bool reroute_is_pending(const Allocator *allocator);
