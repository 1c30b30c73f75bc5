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
