/* The order in which the master hears that recoveries have ended (ShardStateAction).
 *
 * Recoveries that end at one instant here end some milliseconds apart on a real cluster. Its master starts the copies
 * that it has heard of and reroutes, while the other reports queue up for its next batch. The seed draws those batches.
 */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Starts the copies of the next batch. Those of later batches stay in `recovered`. */
void reports_hear_batch(Allocator *allocator);
