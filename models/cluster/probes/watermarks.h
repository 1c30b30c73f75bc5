/* The first moment at which a disk reaches each level that the policy declares: in the cluster, and in each tier.
 *
 * It sets no timers, so it cannot change a run. Disks fill steadily between events, and a crossing is interpolated.
 */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver watermarks_probe;

Watermarks *watermarks_new(void);
void watermarks_free(Watermarks *watermarks);

/* The record is complete, and stays as it is. */
void watermarks_close(const Cluster *cluster);
/* No disk reaches a level that is new to its tier before this. */
SimTime watermarks_soonest_ns(const Cluster *cluster);
