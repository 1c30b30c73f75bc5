/* How busy disks and NICs are, and the load that cannot be served.
 *
 * A node is measured when its load, speed or flows change. After that it is measured again only while its flows could,
 * at their limiters' rates, set a new peak or make it busy.
 */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver utilization_probe;

Utilization *utilization_new(void);
void utilization_free(Utilization *utilization);

/* Takes the present state into the peaks, though no time passes. */
void utilization_measure(const Cluster *cluster);
/* Whether time that passes adds to a sum, or a node is yet to be measured. */
bool utilization_may_count_time(const Cluster *cluster);
/* The state that was last measured lasts for ever: each sum that it adds to becomes null. */
void utilization_void_endless_sums(const Cluster *cluster);
