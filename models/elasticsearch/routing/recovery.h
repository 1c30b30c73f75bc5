/* How an initializing copy gets its data: from its own disk, by replaying writes, by copying the files of the
 * primary's last commit and replaying the rest, or from the repository. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Copy.marks of an idle copy. */
enum { COPY_OUT_OF_SYNC = 1, COPY_WITHOUT_LEASE = 2 };

/* What a node's disk offers a recovery, from the worst to the best. */
typedef enum { HOLDS_NOTHING, HOLDS_STALE_FILES, HOLDS_SAME_FILES, HOLDS_HISTORY, HOLDS_EVERYTHING } Holding;

Holding recovery_holding(const RoutingAllocation *allocation, ShardId shard, NodeId node);

void recovery_begin(RoutingAllocation *allocation, ShardRouting *copy, const char *reason);
/* From `copy->sender`, with the progress lost. */
void recovery_restart(RoutingAllocation *allocation, ShardRouting *copy);
void recovery_cancel(RoutingAllocation *allocation, ShardRouting *copy);
void recovery_becomes_rebuild(RoutingAllocation *allocation, const ShardRouting *copy);
/* Its transfer has finished a stage. True if that was the last, so that it waits in `recovered`. */
bool recovery_end_stage(RoutingAllocation *allocation, ShardRouting *copy);
/* The copy serves. False if its node has just gone out of reach, so that it has to wait. */
bool recovery_finish(RoutingAllocation *allocation, ShardRouting *copy);
/* The file bytes that it has yet to write. */
double recovery_reserved_bytes(const RoutingAllocation *allocation, const ShardRouting *copy);

/* Sets the node's limiters from the settings, and makes them if need be. */
void recovery_set_limiters(RoutingAllocation *allocation, NodeId node);
