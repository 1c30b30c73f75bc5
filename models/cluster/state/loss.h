/* Finds the moment at which a shard's data, or its quorum, is gone for good. */
#pragma once

#include "models/cluster/cluster.h"

/* A copy of the shard is gone for good. The shard is judged at the end of the instant, when the policy has reacted. */
void loss_suspect(Cluster *cluster, ShardId id);
/* Judges the suspects, and logs all that the instant lost. */
void loss_end_instant(Cluster *cluster);
/* Judges the shard at once. */
void loss_review(Cluster *cluster, ShardId id);
