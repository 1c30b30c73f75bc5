/* The scratch cluster in which the desired balance is computed. Its recoveries end at once, and are charged to its
 * disks (ClusterInfoSimulator). */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* Free it with scratch_free. */
Allocator *simulation_new(const Allocator *allocator);
/* Ends every recovery that has begun. False if there was none. */
bool simulation_complete(Allocator *scratch);
/* Runs the balancer, and completes what it began. Until the first round the deciders see the disks as the refresh had
 * them, whatever has been put on them since. */
bool simulation_run_round(Allocator *scratch);

/* Of EntryIds: by index and shard, as the routing table lists them; and by when they came to their nodes. */
int simulation_compare_in_table(const void *left, const void *right, void *scratch);
int simulation_compare_arrivals(const void *left, const void *right, void *context);
