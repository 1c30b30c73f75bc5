/* How a peer that is behind gets its data from its leader: by a snapshot, or by the log that it missed.
 *
 * A snapshot waits for a slot on the receiver, is built, sent and applied. Each stage has its own queue on a store.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

Snapshots *snapshots_new(void);
void snapshots_free(Snapshots *snapshots);
/* Sets the store's limiters from its settings, and makes them if need be. */
void snapshots_configure(PdCluster *pd, NodeId store);

/* The peer's store is up, and its region has a leader. Does nothing if the peer is already being served. */
void snapshots_request(PdCluster *pd, const Peer *peer);
/* Breaks off what is on its way to the region's peer on the store; with ID_NONE, to any of its peers. */
void snapshots_cancel(PdCluster *pd, ShardId region, NodeId store);
/* Starts what has waited for room on the store's disk. */
void snapshots_retry(PdCluster *pd, NodeId store);

/* The writes that a leader keeps for an absent peer. */
double snapshots_log_bytes(const PdCluster *pd, ShardId region);
/* The store's peers that wait for data or are getting it. */
uint32_t snapshots_backlog(const PdCluster *pd, NodeId store);
/* The larger of the snapshots that it is sending and receiving. */
int snapshots_reported(const PdCluster *pd, NodeId store);
/* Tells the recorder what sets the pace. Call when one of PdCluster's holds has changed. */
void snapshots_report_hold(PdCluster *pd);

/* For PolicyType. */
double snapshots_copy_rate(void *policy, NodeId store);
void snapshots_stage_done(void *policy, TransferId transfer);
void snapshots_failed(void *policy, TransferId transfer);
