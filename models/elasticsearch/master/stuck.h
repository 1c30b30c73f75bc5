/* Why a copy stays without a place, or on a node that it should leave. */
#pragma once

#include "models/elasticsearch/master/allocator.h"

/* For PolicyType.is_stuck. */
bool stuck_explain(void *policy, GString *why);
/* An unassigned primary, or else an unassigned replica, or else a copy that must leave; or NULL. */
const ShardRouting *stuck_copy(RoutingAllocation *allocation);
bool stuck_is_barred(void *policy, ShardId shard);
