/* Keeps the record of a run as it goes: counts, stretches of time, moves, marks and what set the pace. */
#pragma once

#include "models/cluster/state/transfer.h"

/* For policies. */

/* Text for a move's reason, owned by the record. Costs nothing in a run that keeps no history. */
const char *recorder_reason(Cluster *cluster, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool recorder_wants_reasons(const Cluster *cluster);
void recorder_mark(Cluster *cluster, LogEntryKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Counts a transfer of the lead, or a promotion. */
void recorder_leader_change(Cluster *cluster, ShardId shard, NodeId from, NodeId to, const char *reason);
/* Counts towards cycling, for a policy that may add and drop copies for ever. */
void recorder_copy_dropped(Cluster *cluster, ShardId shard);
/* From now on `setting` (static; NULL for none) keeps further copies from starting. With `sets_pace` it is the
 * bottleneck even while some copies flow; otherwise only while none do. */
void recorder_hold(Cluster *cluster, const char *setting, bool sets_pace);

/* For this block and the run loop. */

Recorder *recorder_new(Cluster *cluster, bool keep_history);
void recorder_free(Recorder *recorder);

/* The index of the limit of that name, which is also the kind of its links. */
uint32_t recorder_limit(Cluster *cluster, const char *name);
void recorder_know_label(Cluster *cluster, const char *key);
void recorder_crossing(Cluster *cluster, NodeId from, NodeId to, double bytes);
void recorder_transfer_ended(Cluster *cluster, const Transfer *transfer, bool finished);
void recorder_disk_share(Cluster *cluster, NodeId node, double share);
void recorder_needed_moves(Cluster *cluster, uint32_t count);
void recorder_count(Cluster *cluster, uint64_t *total);
/* False while the data is being placed, and after the end. */
bool recorder_is_open(const Cluster *cluster);
void recorder_event_began(Cluster *cluster);

/* Where a run goes past what the model can stand for. */
typedef enum { CAVEAT_OVERLOAD, CAVEAT_OVERFILL, CAVEATS } Caveat;
/* True the first time only, and never off the record: the caller then adds the finding. */
bool recorder_first_caveat(Cluster *cluster, Caveat caveat);

/* All that was due has happened. If no copy is missing, a recovery is over, even if an event starts the next at once.
 */
void recorder_end_instant(Cluster *cluster);
/* Whatever moved so far is not part of a cycle. */
void recorder_rest(Cluster *cluster);

/* Books the time until `to_ns`, in which nothing happens, and moves the clock there. */
void recorder_pass_time(Cluster *cluster, SimTime to_ns);
/* Completes the record but for the outcome. After this only findings are added to it. */
void recorder_close(Cluster *cluster);
void recorder_set_outcome(Cluster *cluster, Outcome outcome);
