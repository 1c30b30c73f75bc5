/* Client load: how a data set's reads and writes fall on its shards. */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver offered_observer;

GArray *workload_pins_new(void);

/* Its workloads' sum changes from `before` to `after`, and each shard's part in proportion. */
void workload_rescale(Cluster *cluster, DataId data, Load before, Load after);
/* These leave the data set's workloads as they are. */
void workload_spread(Cluster *cluster, DataId id, const WorkloadSpec *spec, Load load);
void workload_withdraw(Cluster *cluster, DataId data, bool reads_too);

/* `owner` names the event that the load ends with. */
void workload_add_hot_key(Cluster *cluster, ShardId shard, Load load, uint32_t owner);
void workload_end_hot_keys(Cluster *cluster, uint32_t owner);
