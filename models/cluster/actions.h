/* What a policy can do to the cluster. */
#pragma once

#include "models/cluster/cluster.h"

/* Nodes and data sets. */

/* Takes a drained node out for good, with whatever idle copies it has. */
void node_remove(Cluster *cluster, NodeId id);
/* Writes to the node's shards stop while no more than `bytes` are free. */
void disk_set_reserve(Cluster *cluster, NodeId id, double bytes);

/* Before it has a copy. It then takes the reads of its shards from the nodes that do not. */
void node_take_reads(Cluster *cluster, NodeId id);

/* Before it has a copy. With any backing, its shards are never lost. */
void data_set_backing(Cluster *cluster, DataId id, Backing backing);
void data_set_storage(Cluster *cluster, DataId id, Storage storage);
void data_block_writes(Cluster *cluster, DataId id, bool blocked);
/* Turns writes away too, but at the user's wish, so that it is no blocked time. */
void data_set_read_only(Cluster *cluster, DataId id, bool read_only);

/* Shards and their copies. A copy is named by its shard and its node. */

void shard_set_wanted(Cluster *cluster, ShardId id, uint32_t copies);
/* The node's copy serves. ID_NONE makes the shard unavailable. Not counted: see recorder_leader_change. */
void shard_set_leader(Cluster *cluster, ShardId id, NodeId node);
/* Cuts `share` of the bytes off the low end, as a new shard with the same copies and leader. A copy that is still
 * filling has no part in the new shard. */
ShardId shard_split(Cluster *cluster, ShardId id, double share);
/* `source` has no open transfer. Its bytes and load go to `target`, and it is gone. */
void shard_merge(Cluster *cluster, ShardId source_id, ShardId target_id);

/* The node is up. Its copy, made if need be, serves at the shard's full size from now. */
void copy_serve(Cluster *cluster, ShardId shard_id, NodeId node);
/* A serving copy becomes idle, and loses the lead. Does nothing to any other. */
void copy_retire(Cluster *cluster, ShardId shard_id, NodeId node);
/* The copy, if there is one, is not filling. */
void copy_delete(Cluster *cluster, ShardId shard, NodeId node_id);
/* Sets Copy.marks. */
void copy_mark(Cluster *cluster, ShardId shard, NodeId node, unsigned marks);

/* Transfers. A policy opens one, runs its stages one after another, and finishes or cancels it. */

/* The receiver has no copy, or an idle one. */
TransferId transfer_open(Cluster *cluster, TransferPlan plan);
/* No stage is running. The policy's stage_done follows, never from within this call. */
void transfer_run(Cluster *cluster, TransferId id, Stage stage);
/* The copy serves. The policy itself retires the copy that is leaving. */
void transfer_finish(Cluster *cluster, TransferId id);
/* What had arrived is deleted. What the node had before stays, idle. */
void transfer_cancel(Cluster *cluster, TransferId id);
/* Throws the progress away, and keeps the transfer open for a new first stage. */
void transfer_restart(Cluster *cluster, TransferId id, NodeId sender);
void transfer_set_purpose(Cluster *cluster, TransferId id, Purpose purpose, NodeId leaving);

/* A link for Stage.limiters. `name` is static, and is what `bottleneck` reports. */
LinkId limiter_new(Cluster *cluster, const char *name, double rate_bytes_s);

/* Telling the user why. */

/* Text for a move's reason, owned by the record. Costs nothing in a run that keeps no history. */
const char *log_reason(const Cluster *cluster, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for a text that seldom recurs, so that looking for an equal one to share would be in vain. */
const char *log_rare_reason(const Cluster *cluster, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool log_wants_reasons(const Cluster *cluster);
void log_add(const Cluster *cluster, LogEntryKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Counts a transfer of the lead, or a promotion. */
void recorder_leader_change(const Cluster *cluster, ShardId shard, NodeId from, NodeId to, const char *reason);
/* Counts towards cycling, for a policy that may add and drop copies for ever. */
void recorder_copy_dropped(const Cluster *cluster, ShardId shard);
/* From now on `setting` (static; NULL for none) keeps further copies from starting. With `sets_pace` it is the
 * bottleneck even while some copies flow; otherwise only while none do. */
void recorder_hold(const Cluster *cluster, const char *setting, bool sets_pace);
/* Whether the record comes out the same, to the last bit, in whatever steps the clock gets to `to_ns`. It does unless a
 * sum over time is growing, or a disk reaches a watermark. */
bool recorder_ignores_steps(const Cluster *cluster, SimTime to_ns);
