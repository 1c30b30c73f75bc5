/* One run: a scenario's cluster and its system's policy, on the kernel. Runs share nothing and may be parallel. */
#pragma once

#include "models/cluster/watch.h"
#include "models/record/record.h"
#include "models/scenario/junction.h"

typedef struct Cluster Cluster;

typedef struct {
    SimTime now_ns;
    SimTime end_ns; /* SIM_NEVER in a run that goes on until settled */
    uint32_t events_done, events;
    uint64_t copies_done; /* moves and rebuilds */
    uint32_t transfers, missing_copies;
} RunProgress;

typedef struct {
    uint64_t seed;
    /* Without it the record has totals, findings and the last sample, but no moves, placement or series. */
    bool keep_history;
    /* Called many times a second; may be NULL. False makes the run fail at once. */
    bool (*progress)(const RunProgress *progress, void *context);
    /* Called whenever the clock is about to move; may be NULL. Invariant checkers use it. */
    void (*observe)(const Cluster *cluster, void *context);
    /* May be NULL. If not, the run ends at `stop_ns` at the latest, and this is called with the record complete but for
     * its outcome. */
    void (*inspect)(Cluster *cluster, void *context);
    SimTime stop_ns;
    /* May be NULL. Called once if the run reaches the junction with that first event. It returns a scenario with the
     * same past there, and the run ends as that one's would, to the last byte. Both must outlive the run. A caller that
     * forks in here continues many scenarios from one state. */
    const Scenario *(*branch)(void *context);
    uint32_t junction;
    void *context;
    /* May be NULL. See witness.h. Not for a run that branches. */
    const struct Witness *witness;
    /* May be NULL. See events/forcing.h. Such a run ends at its first loss, and its record tells only whether there was
     * one. Not for a run that branches. */
    struct Forcing *forcing;
    /* Asked while the data is placed, and after that too if there is no `progress`. */
    RunWatch watch;
} RunOptions;

/* Fails with an INPUT_ERROR when the scenario's data do not fit on its disks at time 0, or with the policy's failure.
 */
Record *run_scenario(const Scenario *scenario, const RunOptions *options, GError **error);
