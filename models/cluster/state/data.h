/* Data sets: making and deleting them, and splitting and merging their shards. */
#pragma once

#include "models/cluster/mutable.h"

/* Its shards have sizes but no copies. The policy is not told. */
DataId data_add(Cluster *cluster, const DataSpec *spec, uint32_t ordinal);
void data_delete(Cluster *cluster, DataId id);
/* The ids of the data sets that exist and match; of all of them if there are no patterns. */
GArray *data_matching(const Cluster *cluster, NamePatterns patterns);

/* Requests to a new data set wait no longer: a shard that still has no leader is unavailable. */
void data_end_start(Cluster *cluster, DataId id);
/* Serving copies on nodes that were not in the shard's first placement. */
uint32_t shard_displaced_copies(const Cluster *cluster, ShardId shard);
