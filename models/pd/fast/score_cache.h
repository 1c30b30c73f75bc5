/* A balancer's ranking, kept from round to round.
 *
 * Skips: scoring and sorting the stores that have not changed, and visits whose only effect is on a quota of 1.
 * Safe: a score is the rule's own appraisal, and a fruitless visit leaves a quota of 1 as it is.
 * Invalidated by: store_note_change for one store, and a new tolerant resource for all.
 */
#pragma once

#include "models/pd/core/store_bits.h"
#include "models/pd/schedulers/balancer.h"

typedef struct {
    ScoreKind kind;
    Appraisal *appraise;
    GByteArray *quotas; /* the rule's */
    StoreRanking ranking;
    uint64_t *favoured; /* a bit for each of the few stores whose quota is above 1 */
} ScoreCache;

void score_cache_clear(ScoreCache *cache);
void score_cache_add_store(ScoreCache *cache);
/* False if no score, test or time has changed. Fills `renewed` with the stores that it appraised. */
bool score_cache_refresh(ScoreCache *cache, const PdCluster *pd, int64_t tolerant_resource, GArray *renewed);

/* The rule has filled every store's retry quota. */
void score_cache_note_refill(ScoreCache *cache);
/* Updates the store's retry quota. */
void score_cache_note_visit(ScoreCache *cache, NodeId store, bool fruitful);
/* Fruitless visits, `times` to each of the stores before `end` in the order that can give at `now_ns`. */
void score_cache_note_misses(ScoreCache *cache, uint32_t end, SimTime now_ns, int times);
