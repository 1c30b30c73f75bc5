/* Puts a cluster together as it is at time 0, with its observers and its policy. */
#pragma once

#include "models/cluster/cluster.h"

/* With the data placed. */
Cluster *cluster_new(const Scenario *scenario, uint64_t seed, bool keep_history, RunWatch watch);
/* Starts the load, the faults and the measuring. */
void cluster_begin(Cluster *cluster);
void cluster_free(Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_free)
