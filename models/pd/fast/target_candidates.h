/* The stores that balance-region could move a peer to, were tokens no object. Mostly they are few.
 *
 * A peer that is confined to its zone needs a target there, so each zone has its own bounds.
 */
#pragma once

#include "models/pd/schedulers/balancer.h"

typedef struct TargetCandidates TargetCandidates;

TargetCandidates *target_candidates_new(void);
void target_candidates_free(TargetCandidates *list);
/* The stores or their zones have changed. */
void target_candidates_reset(TargetCandidates *list);
void target_candidates_follow(TargetCandidates *list, const Pd *pd, NodeId store, const StoreScore *score);

/* Looks at the targets' tokens. False if no source can pass the test against one that has them now. */
bool target_candidates_survey(TargetCandidates *list, const Pd *pd);
/* After a survey: false if that store passes against none. */
bool target_candidates_serves(const TargetCandidates *list, NodeId source, const StoreScore *score);
/* After a survey: the targets later in the order that it passes against and may reach, lowest score first. */
void target_candidates_targets(const TargetCandidates *list, const Pd *pd, NodeId source, GArray *targets);
