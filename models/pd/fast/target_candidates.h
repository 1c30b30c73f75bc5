/* The stores that balance-region could move a peer to, were tokens no object. Mostly they are few.
 *
 * Skips: the targets that fail should_balance against a bound on every source that could reach their zone.
 * Safe: no source's test is above its bound, and the rule itself is asked about those that are left.
 * Invalidated by: a source that rises past its bound, and new stores or zones. It is also remade once it has grown
 * loose.
 */
#pragma once

#include "models/pd/fast/zone_filter.h"
#include "models/pd/schedulers/balancer.h"

typedef struct TargetCandidates TargetCandidates;

TargetCandidates *target_candidates_new(const StoreRanking *ranking, const ZoneFilter *zones);
void target_candidates_free(TargetCandidates *list);
/* The stores or their zones have changed. */
void target_candidates_reset(TargetCandidates *list);
void target_candidates_follow(TargetCandidates *list, const PdCluster *pd, NodeId store);

/* Looks at the targets' tokens. False if no source can pass the test against one that has them now. */
bool target_candidates_survey(TargetCandidates *list, const PdCluster *pd);
/* After a survey: false if that store passes against none. */
bool target_candidates_serves(const TargetCandidates *list, NodeId source);
/* After a survey: the targets later in the order that it passes against and may reach, lowest score first. */
void target_candidates_targets(const TargetCandidates *list, const PdCluster *pd, NodeId source, GArray *targets);
