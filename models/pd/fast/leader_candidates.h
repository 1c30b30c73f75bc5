/* Which stores could take over which leaders, scores aside.
 *
 * Only a few stores want leaders at any time, so nearly all of balance-leader's draws are in vain. Counts say which
 * stores need not draw at all, and a hint in each seat dooms most other draws without a look at the region.
 */
#pragma once

#include "models/pd/core/pd.h"

/* A follower's hint is the store whose lead it could take, or NO_HINT. A leader's holds the stores that could take it,
 * one in each half; it is NO_HINT if they do not fit, or if the region is not healthy. */
enum { NO_TAKER = UINT16_MAX - 1 };

LeaderCandidates *leader_candidates_new(void);
void leader_candidates_free(LeaderCandidates *candidates);
/* Stores, labels, rules or settings have changed. */
void leader_candidates_reset(LeaderCandidates *candidates);

/* All but the scores and the state of the peer's store. */
bool leader_transfer_is_possible(const Pd *pd, const Peer *peer);

/* A bit for each store that has a leader which `store` could take. From this call on the hints are true. */
const uint64_t *leader_candidates_to(const Pd *pd, NodeId store);
/* Whether any such bit has changed since the last call. */
bool leader_candidates_take_news(LeaderCandidates *candidates);

void leader_candidates_follow(const Pd *pd, ShardId region);
/* It is being removed. */
void leader_candidates_drop(const Pd *pd, Peer *peer);
