/* What copying and load cost the clients: how busy disks and NICs are, and the load that is shed. For this block alone.
 *
 * A node is measured when its load, speed or flows change. After that it is measured again only while its flows could,
 * at their limiters' rates, set a new peak or make it busy.
 */
#pragma once

#include "models/cluster/cluster.h"

Utilization *utilization_new(void);
void utilization_free(Utilization *utilization);

void utilization_touch(Cluster *cluster, NodeId id);
/* The transfer's stage has begun, or ceased, to flow. */
void utilization_flow_began(Cluster *cluster, TransferId id);
void utilization_flow_ended(Cluster *cluster, TransferId id);
/* Books `seconds` in which nothing changes. */
void utilization_pass_time(Cluster *cluster, double seconds);
/* Takes the present state into the peaks, though no time passes. */
void utilization_measure(Cluster *cluster);
/* The state that was last measured lasts for ever: each sum that it adds to becomes null. */
void utilization_void_endless_sums(Cluster *cluster);
