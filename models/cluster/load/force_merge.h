/* Force merges. Each node rewrites its copies one at a time, which takes disk bandwidth and, until the old files go,
 * room for the new ones. A shard's waste is gone when its last copy is done. For this block and the run loop.
 */
#pragma once

#include "models/cluster/state/transfer.h"

/* A flow's tag is this plus the node, where a transfer's is its id. */
#define FORCE_MERGE_TAG (UINT64_C(1) << 32)

GArray *force_merge_queues_new(void);

void force_merge_data(Cluster *cluster, DataId data);
void force_merge_flow_done(Cluster *cluster, NodeId node);
Arrival force_merge_arrival(const Cluster *cluster, NodeId node);
/* The node is lost or its disk is full: its merges fail. */
void force_merge_abandon(Cluster *cluster, NodeId node);
/* The shard is about to be deleted. */
void force_merge_forget(Cluster *cluster, ShardId shard);
