/* A node's disk space. Its use changes steadily between events. */
#pragma once

#include "models/cluster/mutable.h"

/* What its shards take now, which may be more than the disk holds. */
double disk_shard_bytes(const Cluster *cluster, const Node *node);
void disk_add_shard_bytes(Cluster *cluster, NodeId id, double bytes);
void disk_add_growth(Cluster *cluster, NodeId id, double bytes_s);
/* Adds what fits, or takes away what there is, and returns the change. */
double disk_add_other_bytes(Cluster *cluster, NodeId id, double bytes);
/* What the running stages of transfers and merges have yet to write. */
double disk_awaited(const Cluster *cluster, NodeId id);
/* Use peaks just before it falls: call this then. */
void disk_note_peak(Cluster *cluster, NodeId id);
