/* The scheduler that evens out the stores' leaders (balanceLeaderScheduler). */
#pragma once

#include "models/pd/placement/fit.h"
#include "models/pd/schedulers/balancer.h"
#include "models/pd/schedulers/round.h"

Schedule balance_leader_schedule;

/* Its parts follow, for fast/. */

/* A visit moves a leader out of the store, or into it. */
enum { OUT_OF, INTO, DIRECTIONS };

/* The transfers of one round. */
typedef struct {
    PdCluster *pd;
    const StoreRanking *ranking;
    CounterRng rng;
    ShardId regions[16];
    uint32_t made;
} LeaderBatch;

int64_t balance_leader_tolerant_resource(const PdCluster *pd);
Appraisal balance_leader_appraise;

/* Together they are all that a transfer needs, but for scores and the target's state. The first fills `fit` if true. */
bool balance_leader_may_change(const PdCluster *pd, ShardId region, Fit *fit);
bool balance_leader_may_take_over(const Fit *fit, const Peer *peer);

/* The draws of a visit, in a round that has `made` so many transfers. */
static inline CounterRng balance_leader_rng(CounterRng round, uint32_t made, NodeId store, int direction)
{
    return counter_rng_with(round, (uint64_t)store << 8 | made << 1 | (unsigned)direction);
}

/* One draw of a visit (transferLeaderOut, transferLeaderIn). True if it made an operator. */
bool balance_leader_try(LeaderBatch *batch, NodeId store, int direction, CounterRng *rng);
bool balance_leader_is_full(const LeaderBatch *batch);
