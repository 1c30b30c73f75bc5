/* Client load: how a data set's reads and writes fall on its shards. */
#pragma once

#include "models/cluster/state/observers.h"

extern const ClusterObserver workload_observer;

GArray *workload_pins_new(void);

void workload_add(Cluster *cluster, DataId id, const WorkloadSpec *spec);
/* Adds the entry's own workload, and those of the scenario's `workload` entries that match. */
void workload_add_standing(Cluster *cluster, DataId id);
/* Its workloads' sum changes from `before` to `after`, and each shard's part in proportion. */
void workload_rescale(Cluster *cluster, DataId data, Load before, Load after);
/* Its workloads' reads go on at this mean rate; where there were none, evenly and steadily. */
void workload_set_reads(Cluster *cluster, DataId data, double bytes_s);
/* Hot keys stay. */
void workload_stop(Cluster *cluster, DataId data, bool reads_too);

/* For load_curve.c: these change what the shards are offered, and leave the data set's workloads as they are. */
void workload_spread(Cluster *cluster, DataId id, const WorkloadSpec *spec, Load load);
void workload_withdraw(Cluster *cluster, DataId data, bool reads_too);

/* `owner` names the event that the load ends with. */
void workload_add_hot_key(Cluster *cluster, ShardId shard, Load load, uint32_t owner);
void workload_end_hot_keys(Cluster *cluster, uint32_t owner);
