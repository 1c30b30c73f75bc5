/* The best assignment of a region's peers to its rules (placement.RegionFit), and the safeguards that rest on it. */
#pragma once

#include "models/pd/placement/rules.h"

enum { ORPHAN = MOST_RULES };

/* Valid until a peer is added anywhere, or the region changes. */
typedef struct {
    ShardId region;
    const RuleSet *set;
    const Peer *leader;
    uint32_t count;
    Peer *peers[MOST_PEERS];     /* healthy, pending, then down; the oldest first within each */
    uint8_t rule_of[MOST_PEERS]; /* or ORPHAN */
} Fit;

/* With placement rules off, every peer belongs to the one rule. */
void fit_region(const Pd *pd, ShardId region, Fit *fit);

bool fit_has_role(const Fit *fit, const Peer *peer, Role role);
bool fit_rule_is_satisfied(const Fit *fit, uint32_t rule);
bool fit_is_replicated(const Fit *fit);
void fit_stores_of(const Fit *fit, uint32_t rule, StoreSet *stores);
/* ORPHAN also if the store has no peer. */
uint32_t fit_rule_on(const Fit *fit, NodeId store);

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

bool fit_rules_let_lead(const RuleSet *set, NodeId store);
/* Whether an operator could give the lead to a voter on the store: by its state, and by the rules. */
bool fit_store_may_lead(const Pd *pd, const RuleSet *set, NodeId store);
/* The same, of a peer that must also be a healthy voter. */
bool fit_peer_may_lead(const Pd *pd, const Peer *peer);
/* The leader safeguard, for a follower. */
bool fit_allows_transfer(const Fit *fit, NodeId target);
