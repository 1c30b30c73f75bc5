/* The filters that keep a move, or a transfer of the lead, within the placement rules (PlacementSafeguard). */
#pragma once

#include "models/pd/placement/fit.h"

/* Whether a peer may go from one store to others without worsening the fit. */
typedef struct {
    const Rule *rule; /* NULL for an orphan, which may go anywhere */
    StoreSet others;
    double distinct;
} Safeguard;

void safeguard_start(const Fit *fit, NodeId source, Safeguard *guard);

static inline bool safeguard_allows(const Safeguard *guard, NodeId target)
{
    return !guard->rule ||
           (guard->rule->matches[target] && rule_distinct(guard->rule, target, &guard->others) >= guard->distinct);
}

bool safeguard_rules_let_lead(const RuleSet *set, NodeId store);
/* Whether an operator could give the lead to a voter on the store: by its state, and by the rules. */
bool safeguard_store_may_lead(const PdCluster *pd, const RuleSet *set, NodeId store);
/* The same, of a peer that must also be a healthy voter. */
bool safeguard_peer_may_lead(const PdCluster *pd, const Peer *peer);
/* The leader safeguard, for a follower. */
bool safeguard_allows_transfer(const Fit *fit, NodeId target);
