/* Force merges. Each node rewrites its copies one at a time, which takes disk bandwidth and, until the old files go,
 * room for the new ones. A shard's waste is gone when its last copy is done.
 */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver force_merge_observer;

/* A flow's tag is this plus the node, where a transfer's is its id. */
#define FORCE_MERGE_TAG (UINT64_C(1) << 32)

void force_merge_data(Cluster *cluster, DataId data);
bool force_merge_is_running(const Cluster *cluster, DataId data);
void force_merge_flow_done(Cluster *cluster, NodeId node);
