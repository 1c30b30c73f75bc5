/* Lower bounds on a run's moves and recovery time. docs/model.md has the argument. For this block alone. */
#pragma once

#include "models/cluster/cluster.h"

Bounds *bounds_new(void);
void bounds_free(Bounds *bounds);

/* The data is placed as at time 0. */
void bounds_start(Cluster *cluster);
/* The shard has just lost a copy, or wants another. */
void bounds_note_shortage(Cluster *cluster, ShardId shard);
/* Settings are about to change. */
void bounds_note_rates(Cluster *cluster);
/* All that was due has happened. */
void bounds_end_instant(Cluster *cluster);
/* Fills in the totals. */
void bounds_close(Cluster *cluster);
