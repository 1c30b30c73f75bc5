/* Split checks that are hours away, kept beside the event queue until they come near.
 *
 * Skips: moving such a check in the queue at each step of load, and queueing it at all if the run ends first.
 * Safe: it is queued before the clock gets to it, in the place among its instant's events that it had when planned.
 * Invalidated by: the region's next plan, which replaces it.
 */
#pragma once

#include "models/pd/tikv/split.h"

/* Longer than a step of the daily cycle, so that most checks are planned anew before they are queued. */
#define FAR_CHECKS_NEAR_NS (2 * SIM_HOUR)

typedef struct {
    SimTime at_ns; /* 0 for none */
    uint64_t place;
} FarCheck;

typedef struct {
    PdCluster *pd;
    GArray *checks;      /* by region */
    SimTime earliest_ns; /* none is due sooner */
} FarChecks;

FarChecks far_checks_new(PdCluster *pd);
void far_checks_clear(FarChecks *far);
/* The clock is about to move to `next_ns`. Queues the checks that come near, and returns how far it may move then. */
SimTime far_checks_release(FarChecks *far, SimTime next_ns);

/* As PdObservers.check_planned. */
static inline bool far_checks_take(FarChecks *far, ShardId region, SimTime at_ns)
{
    const PdCluster *pd = far->pd;
    if (at_ns == SIM_NEVER || (at_ns - pd_now(pd) <= FAR_CHECKS_NEAR_NS && at_ns <= split_last_check_ns(pd))) {
        if (region < far->checks->len)
            g_array_index(far->checks, FarCheck, region).at_ns = 0;
        return false;
    }
    if (far->checks->len <= region)
        g_array_set_size(far->checks, pd->regions->len);
    g_array_index(far->checks, FarCheck, region) = (FarCheck){ at_ns, queue_reserve_places(pd->cluster->queue, 1) };
    far->earliest_ns = MIN(far->earliest_ns, at_ns);
    return true;
}
