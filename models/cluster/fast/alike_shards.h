/* Runs of a data set's shards that have the same load, and take a step of it together.
 *
 * Skips: working out the new load for each shard but a run's first, and the walk over their copies.
 * Safe: the rule gives shards in the same state the same load. The rates on nodes are multiples of one small step, so
 * adding a change n times is adding n times the change.
 * Invalidated by: any other change of one of the data set's shards (DataSet.shard_changes).
 */
#pragma once

#include "models/cluster/mutable.h"

typedef void RescaleRule(Cluster *cluster, ShardId shard, Load ratios);

/* For Cluster.alike_shards. */
GArray *alike_shards_new(void);
/* As `rule` for each of the data set's shards in turn. False, and nothing changes, where the short cut does not hold.
 */
bool alike_shards_rescale(Cluster *cluster, DataId data, RescaleRule *rule, Load ratios);
