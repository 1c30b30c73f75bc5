/* A region's Raft group in TiKV: quorum, elections, what its leader reports, and the steps that PD asks of it. */
#pragma once

#include "models/pd/core/pd_cluster.h"
#include "models/pd/core/step.h"

/* After a while, brings the region in line with which of its peers can be reached. */
void raft_review_in(PdCluster *pd, ShardId region, SimTime delay_ns);
/* For every region with a peer on the store, which has just gone or come back. */
void raft_review_store(PdCluster *pd, NodeId store);

/* The region has a leader. False if TiKV refuses the step for now. */
bool raft_take_step(PdCluster *pd, ShardId region, const Step *step, const char *reason);
bool raft_can_merge(const PdCluster *pd, ShardId source, ShardId target);
void raft_merge(PdCluster *pd, ShardId source, ShardId target);

/* A peer that is there from the start, with all its data. */
void raft_found_peer(PdCluster *pd, ShardId region, NodeId store, bool learner);
void raft_set_leader(PdCluster *pd, const Peer *peer);
