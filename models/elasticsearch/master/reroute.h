/* One reroute (AllocationService). There is no periodic one: each follows something that happened. */
#pragma once

#include "models/elasticsearch/master/allocator.h"

/* What reroute_soon asks for. */
void reroute_task(void *context, uint32_t argument);
void reroute_now(Allocator *allocator);
/* Whether a reroute is asked for, or a delayed replica will ask for one. */
bool reroute_is_pending(const Allocator *allocator);
