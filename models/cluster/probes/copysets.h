/* Counts the distinct sets of nodes that hold a shard at time 0. */
#pragma once

#include "models/cluster/cluster.h"

/* Fills in the total. It is no observer, since each of those costs time at every change. */
void copysets_count(const Cluster *cluster);
