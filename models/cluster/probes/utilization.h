/* What copying and load cost the clients: how busy disks and NICs are, and the load that is shed. For this floor alone.
 *
 * A node is measured when its load, speed or flows change. After that it is measured again only while its flows could,
 * at their limiters' rates, set a new peak or make it busy.
 */
#pragma once

#include "models/cluster/cluster.h"

Strain *strain_new(void);
void strain_free(Strain *strain);

void strain_touch(Cluster *cluster, NodeId id);
/* The transfer's stage has begun, or ceased, to flow. */
void strain_flow_began(Cluster *cluster, TransferId id);
void strain_flow_ended(Cluster *cluster, TransferId id);
/* Books `seconds` in which nothing changes. */
void strain_pass_time(Cluster *cluster, double seconds);
/* Takes the present state into the peaks, though no time passes. */
void strain_measure(Cluster *cluster);
/* The state that was last measured lasts for ever: each sum that it adds to becomes null. */
void strain_void_endless_sums(Cluster *cluster);
