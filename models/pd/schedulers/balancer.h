/* What balance-region and balance-leader share: the stores in the order of their scores, retry quotas, and draws. */
#pragma once

#include "models/pd/core/counter_rng.h"

typedef struct {
    double score;
    /* A move needs the source's test above the target's. They are infinite where the store's state forbids the part. */
    double source_test, target_test;
    SimTime gives_ns, takes_ns; /* from when it has the tokens; SIM_NEVER where its state forbids the part */
    uint32_t position;          /* in the order */
} StoreScore;

typedef struct {
    uint32_t count;
    StoreScore *scores; /* by store */
    NodeId *order;
    int64_t tolerant_resource;
} StoreRanking;

/* Fills in all of a score but its position. */
typedef void Appraisal(const PdCluster *pd, NodeId store, int64_t tolerant_resource, StoreScore *score);

/* Scores and sorts all stores, in a ranking that is all zeros or has been filled before. */
void store_ranking_fill(StoreRanking *ranking, const PdCluster *pd, int64_t tolerant_resource, Appraisal *appraise);
void store_ranking_clear(StoreRanking *ranking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoreRanking, store_ranking_clear)

/* The highest score comes first, and among equals the higher id. */
static inline bool store_ranking_comes_before(const StoreScore *scores, NodeId a, NodeId b)
{
    return scores[a].score > scores[b].score || (scores[a].score == scores[b].score && a > b);
}

static inline bool balancer_should_balance(const StoreRanking *ranking, NodeId source, NodeId target)
{
    return ranking->scores[source].source_test > ranking->scores[target].target_test;
}

/* The MiB by which each side of a balancer's test is made worse (getTolerantResource). */
int64_t balancer_tolerant_resource(const PdCluster *pd);

enum { FULL_RETRY_QUOTA = 10 };

/* After a visit to a store, its quota is reset or attenuated. */
static inline void retry_quota_update(GByteArray *quotas, NodeId store, bool fruitful)
{
    quotas->data[store] = fruitful ? FULL_RETRY_QUOTA : (uint8_t)MAX(1, quotas->data[store] / 2);
}

/* Ten picks from one of a store's lists: the first region that passes, or ID_NONE (SelectOneRegion). */
typedef bool DrawFilter(const PdCluster *pd, ShardId region, PeerList list, void *context);
ShardId balancer_draw(const PdCluster *pd, NodeId store, PeerList list, CounterRng *rng, DrawFilter *passes,
                      void *context);
DrawFilter balancer_draws_healthy;
