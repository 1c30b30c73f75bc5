/* Split checks that are hours away, kept beside the event queue until they come near.
 *
 * Skips: moving such a check in the queue at each step of load, and queueing it at all if the run ends first.
 * Safe: it is queued before the clock gets to it, in the place among its instant's events that it had when planned.
 * Invalidated by: the region's next plan, which replaces it.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

typedef struct {
    PdCluster *pd;
    GArray *checks;      /* by region */
    SimTime earliest_ns; /* none is due sooner */
} FarChecks;

FarChecks far_checks_new(PdCluster *pd);
void far_checks_clear(FarChecks *far);
/* As PdObservers.check_planned. */
bool far_checks_take(FarChecks *far, ShardId region, SimTime at_ns);
/* The clock is about to move to `next_ns`. Queues the checks that come near, and returns how far it may move then. */
SimTime far_checks_release(FarChecks *far, SimTime next_ns);
