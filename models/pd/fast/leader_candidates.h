/* Which stores could take over which leaders, scores aside. Only a few stores want leaders at any time, so nearly all
 * of balance-leader's draws are in vain.
 *
 * Skips: by counts, the draws of a store that has no partner; by a hint in each slot, the look at most other regions.
 * Safe: both record what the rule's own predicates said of the region.
 * Invalidated by: a change of a region, for its peers; new labels, rules or settings, for all. A new store
 * only has the counts made again.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

/* A follower's hint is the store whose lead it could take, or TAKES_NONE. A leader's holds the stores that could take
 * it, one in each half. Either is NO_HINT if the region is not healthy, and a leader's also if its takers do not fit.
 */
enum { NO_TAKER = UINT16_MAX - 1 };
#define TAKES_NONE (NO_HINT - 1)

typedef struct LeaderCandidates LeaderCandidates;

LeaderCandidates *leader_candidates_new(void);
void leader_candidates_free(LeaderCandidates *candidates);
void leader_candidates_add_store(LeaderCandidates *candidates);
/* Labels, rules or settings have changed. */
void leader_candidates_reset(LeaderCandidates *candidates);

/* A bit for each store that has a leader which `store` could take. From this call on the hints are true. */
const uint64_t *leader_candidates_to(LeaderCandidates *candidates, const PdCluster *pd, NodeId store);
/* After a change of a region, bits and hints are true only from this call on. Returns whether any bit has changed since
 * the last one. */
bool leader_candidates_refresh(LeaderCandidates *candidates, const PdCluster *pd);

void leader_candidates_follow(LeaderCandidates *candidates, const PdCluster *pd, ShardId region);
/* It is being removed. */
void leader_candidates_drop(LeaderCandidates *candidates, const PdCluster *pd, PeerId peer);
