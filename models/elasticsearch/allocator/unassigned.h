/* Unassigned copies: the order in which both of Elasticsearch's allocators come to them, and why they have no place. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* All primaries, then the replicas in rounds: one of each shard, and the next only if that one was placed. Those that
 * are held back are left out. `allocate` returns whether the copy is now initializing. */
void unassigned_visit(RoutingAllocation *allocation,
                      bool (*allocate)(RoutingAllocation *, const ShardRouting *, void *context), void *context);

/* Upstream's words, by UnassignedReason. */
extern const char *const unassigned_reason_names[];
/* For the record: why the copy had no place, and then `choice`. */
const char *unassigned_reason(RoutingAllocation *allocation, const ShardRouting *copy, const char *choice);
