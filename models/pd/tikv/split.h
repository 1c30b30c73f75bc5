/* TiKV's split checks. A leader measures its region only after it has grown by a set amount, which is also the only
 * way that PD learns of a new size; so a region costs one event for each such growth, and none for its heartbeats.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

/* Sets the timer for the region's next check, from its load as it is now. */
void split_plan_check(PdCluster *pd, ShardId region);
/* Cuts a region that has no peers yet into pieces under the size limit. */
void split_before_placing(PdCluster *pd, ShardId region);
/* No region is checked after the run's end. */
SimTime split_last_check_ns(const PdCluster *pd);
/* Queues a check that was set aside when it was planned. `place` is from queue_reserve_places. */
void split_queue_check(PdCluster *pd, ShardId id, SimTime at_ns, uint64_t place);
