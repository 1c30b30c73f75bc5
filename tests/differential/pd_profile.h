/* Runs of PD with other tables of functions than the program's. */
#pragma once

#include "models/cluster/run.h"
#include "models/pd/checker/patrol.h"
#include "models/pd/schedulers/scheduler.h"

/* With history and the scenario's seed, whatever `options` says. Any error fails the test. Without
 * SchedulerOps.take_in_loads, the cluster too takes a step of load shard by shard. */
Record *run_with_tables(const Scenario *scenario, const SchedulerOps *schedulers, const PatrolOps *patrol,
                        RunOptions options);
