/* Random faults. Each node, or each value of a label, is up and down in turn by a random stream of its own. No draw
 * depends on the cluster's state, so a seed gives the same faults under any settings.
 */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver faults_observer;

Faults *faults_new(void);
void faults_free(Faults *faults);

/* Whether a repair is still to come. */
bool faults_have_timers(const Cluster *cluster);
/* When the last of the faults so far is repaired; 0 without any. */
SimTime faults_last_repair_ns(const Cluster *cluster);
/* No further fault begins, though those under way are still repaired. */
void faults_stop(Cluster *cluster);

/* The rest is for forcing.c, in a run that does not branch. A unit is what fails as one. */
typedef struct {
    size_t fault;        /* its entry of the scenario's `faults` */
    SimTime up_since_ns; /* SIM_NEVER while it is down */
} FaultUnit;

/* Whether the entry leaves the time of a failure to chance. */
bool faults_are_random(const FaultSpec *spec);
/* For each node, and within that for each entry of `faults`: its unit, or ID_NONE. The caller frees them. */
uint32_t *faults_map_units(const Cluster *cluster);
/* Is given the length that was drawn for a repair, and returns the one that it is to have. */
typedef double RepairChooser(void *context, size_t fault, double seconds);
/* `choose` may be NULL. */
void faults_choose_repairs(Cluster *cluster, RepairChooser *choose, void *context);

uint32_t faults_count_units(const Cluster *cluster);
/* Rises whenever a unit is added, fails or is repaired. */
uint64_t faults_count_changes(const Cluster *cluster);
FaultUnit faults_unit(const Cluster *cluster, uint32_t index);
/* `nodes` has a flag for each node. */
bool faults_unit_takes_any(const Cluster *cluster, uint32_t index, const bool *nodes);
/* The unit's next fault comes now, unless it is down. */
void faults_strike(Cluster *cluster, uint32_t index);
