/* What the master does when a node says that a recovery is over, or has failed (ShardStateAction).
 *
 * Recoveries that end at one instant here end some milliseconds apart on a real cluster. Its master starts the copies
 * that it has heard of and reroutes, while the other reports queue up for its next batch. The seed draws those batches.
 */
#pragma once

#include "models/elasticsearch/master/allocator.h"

/* Starts the copies of the next batch. Those of later batches stay in `recovered`. */
void shard_state_hear_batch(Allocator *allocator);

/* For PolicyType. */
void shard_state_stage_done(void *policy, TransferId transfer);
void shard_state_failed(void *policy, TransferId transfer);
