/* The best assignment of a region's peers to its rules (placement.RegionFit). */
#pragma once

#include "models/pd/placement/rules.h"

enum { ORPHAN = MOST_RULES };

/* Valid until a peer is added anywhere, or the region changes. */
typedef struct {
    ShardId region;
    const RuleSet *set;
    const Peer *leader;
    uint32_t count;
    const Peer *peers[MOST_PEERS]; /* healthy, pending, then down; the oldest first within each */
    uint8_t rule_of[MOST_PEERS];   /* or ORPHAN */
} Fit;

/* With placement rules off, every peer belongs to the one rule. */
void fit_region(const PdCluster *pd, ShardId region, Fit *fit);

bool fit_has_role(const Fit *fit, const Peer *peer, Role role);
bool fit_rule_is_satisfied(const Fit *fit, uint32_t rule);
bool fit_is_replicated(const Fit *fit);
void fit_stores_of(const Fit *fit, uint32_t rule, StoreSet *stores);
/* ORPHAN also if the store has no peer. */
uint32_t fit_rule_on(const Fit *fit, NodeId store);
