/* The scratch cluster in which the desired balance is computed. Its recoveries end at once, and are charged to its
 * disks (ClusterInfoSimulator). */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* A copy to try decisions on. Nothing done to it reaches the cluster, and its recoveries are over as soon as they
 * begin: they wait in `recovered`. It borrows the settings, the indices and the random stream, so the original must not
 * change while it lives. */
RoutingAllocation *scratch_new(const RoutingAllocation *allocation);
void scratch_free(RoutingAllocation *scratch);

/* Such a copy, set up for the computation, with every recovery ended. */
RoutingAllocation *simulation_new(const RoutingAllocation *allocation);
/* Its steps. A recovery is charged in full when it ends, so what it had written by the last refresh is given back
 * first: the sizes of the copies that had space reserved on the node, less that space. */
void simulation_set_up(RoutingAllocation *scratch);
double simulation_reserved_for(const RoutingAllocation *scratch, const ShardRouting *copy);
void simulation_drop_reservations(RoutingAllocation *scratch, NodeId node, double reserved_for_bytes);
/* Ends the shards' recoveries, and charges the disks for what the cluster info has not seen of them. */
void simulation_catch_up(RoutingAllocation *scratch, const GArray *shards);

/* If the copy has no size, it now counts as empty in the mean of the nodes' bytes, and no longer as of the usual size.
 */
void simulation_note_empty(RoutingAllocation *scratch, const ShardRouting *copy);
/* Ends every recovery that has begun. False if there was none. */
bool simulation_complete(RoutingAllocation *scratch);
/* Runs the balancer, and completes what it began. Until the first round the deciders see the disks as the cluster info
 * had them, whatever has been put on them since. */
bool simulation_run_round(RoutingAllocation *scratch);

/* Of EntryIds: by index and shard, as the routing table lists them; and by when they came to their nodes. */
int simulation_compare_in_table(const void *left, const void *right, void *scratch);
int simulation_compare_arrivals(const void *left, const void *right, void *context);
