/* What balance-region and balance-leader each keep of the stores. Both read all stores in every round, so they keep
 * small copies in flat arrays, and renew only those of the stores that have changed.
 */
#pragma once

#include "models/pd/core/counter_rng.h"
#include "models/pd/core/store_bits.h"

typedef struct {
    double score;
    /* A move needs the source's test above the target's. They are infinite where the store's state forbids the part. */
    double source_test, target_test;
    SimTime gives_ns, takes_ns; /* from when it has the tokens; SIM_NEVER where its state forbids the part */
    uint32_t position;          /* in the order */
    uint8_t quota;              /* its tries in a round */
} StoreScore;

struct PdBalancer {
    ScoreKind kind;
    uint32_t count;
    StoreScore *scores; /* by store */
    NodeId *order;      /* by score, highest first; among equals the higher id comes first */
    uint64_t *favoured; /* a bit for each of the few stores whose quota is above 1 */
    int64_t tolerant_resource;
};

PdBalancer *balancer_new(ScoreKind kind);
void balancer_free(PdBalancer *balancer);
void balancer_add_store(PdBalancer *balancer);

/* Fills in all of a standing but its place and quota. */
typedef void Appraisal(const Pd *pd, NodeId store, int64_t tolerant_resource, StoreScore *score);
/* Appraises the stores that have changed, or all if the margin has. False if no score, test or time has changed. */
bool balancer_refresh(PdBalancer *balancer, const Pd *pd, int64_t tolerant_resource, Appraisal *appraise);

static inline bool balancer_should_balance(const PdBalancer *balancer, NodeId source, NodeId target)
{
    return balancer->scores[source].source_test > balancer->scores[target].target_test;
}

/* After a visit to a store: its tries in the next round. */
void balancer_note_visit(PdBalancer *balancer, NodeId store, bool fruitful);
/* Fruitless visits, `times` to each of the stores before `end` in the order that can give at `now_ns`. */
void balancer_note_misses(PdBalancer *balancer, uint32_t end, SimTime now_ns, int times);

/* Ten picks from one of a store's lists: the first region that passes, or ID_NONE. */
typedef bool DrawFilter(const Pd *pd, ShardId region, PeerList list);
ShardId balancer_draw(const Pd *pd, NodeId store, PeerList list, CounterRng *rng, DrawFilter *passes);
DrawFilter balancer_draws_healthy;
/* The margin on each side of a balancer's test, in MiB. */
int64_t balancer_tolerant_resource(const Pd *pd);
