/* Tells a cluster that goes round in circles from one that is still getting somewhere.
 *
 * A spell of moving lasts from one event or rest to the next. Within it the cluster makes progress when fewer copies
 * are missing than before, or when its moves set records: a shard moves for the first time, or a node has gained or
 * given more copies than before. Each of those can happen only so often, so a run that never settles runs out of them.
 */
#pragma once

#include "models/cluster/cluster.h"

Cycle *cycle_new(void);
void cycle_free(Cycle *cycle);

/* Whatever moved so far is not part of a cycle. */
void cycle_begin_spell(Cluster *cluster);
/* The shard moved, tried to, lost a copy by the policy's choice, or changed its leader. */
void cycle_note_churn(Cluster *cluster, ShardId id);
/* A copy went from one node to the other. */
void cycle_note_move(Cluster *cluster, ShardId shard, NodeId from, NodeId to);
void cycle_end_instant(Cluster *cluster);

/* A shard that keeps moving while the cluster makes no progress, or ID_NONE. */
ShardId cycle_shard(const Cluster *cluster);
/* Whether there is such a shard, and it has gone on for long enough to end the run. */
bool cycle_ends_run(const Cluster *cluster);
