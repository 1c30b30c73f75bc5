/* Data sets: making and deleting them, and splitting and merging their shards. */
#pragma once

#include "models/cluster/cluster.h"

/* Its shards have sizes but no copies. The policy is not told. */
DataId data_add(Cluster *cluster, const DataSpec *spec, uint32_t ordinal);
void data_delete(Cluster *cluster, DataId id);
/* The ids of the data sets that exist and match; of all of them if there are no patterns. */
GArray *data_matching(const Cluster *cluster, NamePatterns patterns);

void data_set_storage(Cluster *cluster, DataId id, Storage storage);
/* Requests to a new data set wait no longer: a shard that still has no leader is unavailable. */
void data_end_start(Cluster *cluster, DataId id);
void data_block_writes(Cluster *cluster, DataId id, bool blocked);
/* Turns writes away too, but at the user's wish, so that it is no blocked time. */
void data_set_read_only(Cluster *cluster, DataId id, bool read_only);

/* The nodes that the scenario places the shard on, PLACEMENT_NULL among them. Returns how many; 0 without a placement.
 */
uint32_t data_placement_row(const Cluster *cluster, ShardId id, const uint32_t **nodes);

/* Cuts `share` of the bytes off the low end, as a new shard with the same copies and leader. A copy that is still
 * filling has no part in the new shard. */
ShardId shard_split(Cluster *cluster, ShardId id, double share);
/* `source` has no open transfer. Its bytes and load go to `target`, and it is gone. */
void shard_merge(Cluster *cluster, ShardId source_id, ShardId target_id);

/* Serving copies on nodes that were not in the shard's first placement. */
uint32_t shard_displaced_copies(const Cluster *cluster, ShardId shard);
