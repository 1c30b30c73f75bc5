/* What the master does when a node says that a recovery is over, or has failed (ShardStateAction). */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* For PolicyType. */
void shard_state_stage_done(void *policy, TransferId transfer);
void shard_state_failed(void *policy, TransferId transfer);
