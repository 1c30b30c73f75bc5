/* TiKV's split checks. A leader measures its region only after it has grown by a set amount, which is also the only
 * way that PD learns of a new size; so a region costs one event for each such growth, and none for its heartbeats.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"
#include "sim/util/units.h"

/* Sets the timer for the region's next check, from its load as it is now. */
void split_plan_check(PdCluster *pd, ShardId region);
/* Cuts a region that has no peers yet into pieces under the size limit. */
void split_before_placing(PdCluster *pd, ShardId region);
/* No region is checked after the run's end. */
SimTime split_last_check_ns(const PdCluster *pd);
/* Queues a check that was set aside when it was planned. `place` is from queue_reserve_places. */
void split_queue_check(PdCluster *pd, ShardId id, SimTime at_ns, uint64_t place);

/* Parts of a plan follow, for fast/. */

/* The size from which a check splits it. */
double split_most_bytes(const PdCluster *pd, ShardId region);
/* Its reads are over a threshold of load-based splits. */
bool split_is_overloaded(const PdCluster *pd, ShardId region);

static inline bool split_size_is_unreported(const Region *region)
{
    return region->measured_bytes / MIB >= region->size_mib + 1.0 && region->size_mib < INT32_MAX;
}

/* The first check after a region has grown by that much. */
static inline SimTime split_check_after_growth(const PdCluster *pd, double bytes, double growth_bytes_s)
{
    SimTime due_ns = bytes <= 0           ? pd_now(pd)
                     : growth_bytes_s > 0 ? sim_after_seconds(pd_now(pd), bytes / growth_bytes_s)
                                          : SIM_NEVER;
    return sim_next_tick(due_ns, pd->settings.split_check_ns);
}
