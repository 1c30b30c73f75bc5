/* The scheduler that evens out the stores' region scores (balanceRegionScheduler). */
#pragma once

#include "models/pd/schedulers/balancer.h"
#include "models/pd/schedulers/round.h"

Schedule balance_region_schedule;

/* Its parts follow, for fast/ and for explanations. */

/* The MiB that it takes off a source, or adds to a target, before it compares their scores. */
int64_t balance_region_caution(const Store *store, int64_t tolerant_mib);
Appraisal balance_region_appraise;
/* Names the store limit as what holds it up, if that does. True if some store waits for a token. */
bool balance_region_note_hold(PdCluster *pd, const StoreRanking *ranking);

/* PD looks for targets among the stores that come after the source. */
static inline bool balance_region_may_target(const StoreRanking *ranking, NodeId source, NodeId target, SimTime now_ns)
{
    return ranking->scores[target].takes_ns <= now_ns &&
           ranking->scores[target].position > ranking->scores[source].position &&
           balancer_should_balance(ranking, source, target);
}

/* The first of its region filters that a drawn region fails. */
typedef enum { PICK_PASSES, PICK_UNHEALTHY_OR_EMPTY, PICK_NOT_REPLICATED, PICK_SENDER_BUSY } PickVerdict;
PickVerdict balance_region_filter(const PdCluster *pd, ShardId region, bool pending_allowed);
/* The first of `targets` that may have the source's peer, or ID_NONE. */
NodeId balance_region_first_target(const PdCluster *pd, ShardId region, NodeId source, const GArray *targets);

typedef struct {
    NodeId source;
    const GArray *targets; /* those that it may target, lowest score first */
    DrawFilter *passes;    /* answers as balance_region_filter would */
    void *context;
} RegionVisit;

/* Draws regions on the source until one moves, or its retry quota is used up. True if one moved. */
bool balance_region_visit(Scheduling *scheduling, const StoreRanking *ranking, const RegionVisit *visit,
                          uint32_t round);
