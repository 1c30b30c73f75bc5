/* When shards flush, what their last commits hold, and which retention leases that costs (InternalEngine's
 * shouldPeriodicallyFlush, IndexShard's flushOnIdle, and ReplicationTracker).
 *
 * Writes are steady between two changes of a shard, so its flushes follow from a closed form and need no event.
 * Upstream has a commit for each copy, but only the primary's counts, and one for the shard stands for it. Sequence
 * numbers and counts of documents are bytes here.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

Commits *commits_new(void);
void commits_free(Commits *commits);

/* Comes before any change to the shard's writes, its primary or its settings. */
void commits_catch_up(const RoutingAllocation *allocation, ShardId shard);
void commits_flush(const RoutingAllocation *allocation, ShardId shard);
/* The node has left the cluster, so the leases of its copies are no longer renewed. */
void commits_abandon_leases(const RoutingAllocation *allocation, NodeId node);

typedef struct {
    double written_bytes; /* the shard's, when it was made */
    double share;         /* of the shard's present size */
} Commit;

Commit commits_last(const RoutingAllocation *allocation, ShardId shard);
/* Whether the primary still keeps the writes that this idle copy has missed. */
bool commits_lease_holds(const RoutingAllocation *allocation, const Copy *stored);
