/* Random faults. Each node, or each value of a label, is up and down in turn by a random stream of its own. No draw
 * depends on the cluster's state, so a seed gives the same faults under any settings. For this block alone.
 */
#pragma once

#include "models/cluster/cluster.h"

Faults *faults_new(void);
void faults_free(Faults *faults);

/* The node is new or has new labels. Starts the clocks that it needs and that are not yet running. */
void faults_enrol(Cluster *cluster, NodeId id);
/* Whether a repair is still to come. */
bool faults_have_timers(const Cluster *cluster);
/* When the last of the faults so far is repaired; 0 without any. */
SimTime faults_last_repair_ns(const Cluster *cluster);
/* No further fault begins, though those under way are still repaired. */
void faults_stop(Cluster *cluster);
