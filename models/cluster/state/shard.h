/* Shards and their copies. A copy is named by its shard and its node. */
#pragma once

#include "models/cluster/cluster.h"

/* Live data, before compression. */
double shard_live_bytes(const Cluster *cluster, ShardId id);
/* What a serving copy takes on disk. */
double shard_disk_bytes(const Cluster *cluster, ShardId id);
double shard_disk_growth(const Shard *shard);
/* All that was written to it since it was made. */
double shard_written_bytes(const Cluster *cluster, ShardId id);
/* The part of the offered load that it takes. */
Load shard_load(const Shard *shard);

void shard_set_wanted(Cluster *cluster, ShardId id, uint32_t copies);
/* The node's copy serves. ID_NONE makes the shard unavailable. Not counted: see recorder_leader_change. */
void shard_set_leader(Cluster *cluster, ShardId id, NodeId node);
/* True if no whole, current copy is on a node that is up or will be. */
bool shard_is_lost(const Cluster *cluster, ShardId id);

/* NULL if the node has none. */
Copy *copy_on(const Cluster *cluster, ShardId shard, NodeId node);
/* The node is up. Its copy, made if need be, serves at the shard's full size from now. */
void copy_serve(Cluster *cluster, ShardId shard_id, NodeId node);
/* A serving copy becomes idle, and loses the lead. Does nothing to any other. */
void copy_retire(Cluster *cluster, ShardId shard_id, NodeId node);
/* The copy, if there is one, is not filling. */
void copy_delete(Cluster *cluster, ShardId shard, NodeId node_id);
/* Bytes written to the shard since the copy stopped serving. */
double copy_missed_bytes(const Cluster *cluster, const Copy *copy);

/* For this block alone. Whatever decides a shard's load or growth changes only between these two calls. */
void shard_begin_change(Cluster *cluster, ShardId id);
void shard_end_change(Cluster *cluster, ShardId id);
void shard_refresh(Cluster *cluster, ShardId id);
/* Between those calls: sets the sizes, and passes the difference on to the disks. */
void shard_resize(Cluster *cluster, ShardId id, double live_bytes, double waste_bytes);
/* It is beyond repair, unless a policy gives it a leader again. */
void shard_mark_lost(Cluster *cluster, ShardId id, bool data, bool quorum);
/* A new, empty, idle copy. */
Copy *copy_add(Cluster *cluster, ShardId shard, NodeId node);
