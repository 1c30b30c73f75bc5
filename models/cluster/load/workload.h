/* The workloads of a data set. Each has a curve in time, and is offered to the shards. */
#pragma once

#include "models/cluster/load/offered.h"

void workload_add(Cluster *cluster, DataId id, const WorkloadSpec *spec);
/* Adds the entry's own workload, and those of the scenario's `workload` entries that match. */
void workload_add_standing(Cluster *cluster, DataId id);
/* Its workloads' reads go on at this mean rate; where there were none, evenly and steadily. */
void workload_set_reads(Cluster *cluster, DataId data, double bytes_s);
/* Hot keys stay. */
void workload_stop(Cluster *cluster, DataId data, bool reads_too);
