/* Tells a cluster that goes round in circles from one that is still getting somewhere.
 *
 * A spell of moving lasts from one event or rest to the next. Within it the cluster makes progress when fewer copies
 * are missing than before, or when its moves set records: a shard moves for the first time, or a node has gained or
 * given more copies than before. Each of those can happen only so often, so a run that never settles runs out of them.
 */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver cycle_probe;

Cycle *cycle_new(size_t expected_shards);
void cycle_free(Cycle *cycle);

/* The shard moved, tried to, lost a copy by the policy's choice, or changed its leader. */
void cycle_note_churn(const Cluster *cluster, ShardId id);
/* A copy went from one node to the other. */
void cycle_note_move(const Cluster *cluster, ShardId shard, NodeId from, NodeId to);

/* A shard that keeps moving while the cluster makes no progress, or ID_NONE. */
ShardId cycle_shard(const Cluster *cluster);
/* How often the shard has moved or tried to without progress. */
uint32_t cycle_moves(const Cluster *cluster, ShardId id);
/* Whether there is such a shard, and it has gone on for long enough to end the run. */
bool cycle_ends_run(const Cluster *cluster);
