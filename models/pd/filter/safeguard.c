#include "models/pd/filter/safeguard.h"

#include "models/pd/filter/store_filter.h"

void safeguard_start(const Fit *fit, NodeId source, Safeguard *guard)
{
    uint32_t rule = fit_rule_on(fit, source);
    guard->rule = rule == ORPHAN ? NULL : &fit->set->rules[rule];
    if (!guard->rule)
        return;
    fit_stores_of(fit, rule, &guard->others);
    store_set_remove(&guard->others, source);
    guard->distinct = rule_distinct(guard->rule, source, &guard->others);
}

bool safeguard_rules_let_lead(const RuleSet *set, NodeId store)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->rules[i].role <= ROLE_LEADER && set->rules[i].matches[store])
            return true;
    return false;
}

bool safeguard_store_may_lead(const PdCluster *pd, const RuleSet *set, NodeId store)
{
    return !(store_at(pd, store)->flags & NO_LEADER_TARGET) && safeguard_rules_let_lead(set, store);
}

bool safeguard_peer_may_lead(const PdCluster *pd, const Peer *peer)
{
    return !peer->learner && peer_is_healthy(peer) &&
           safeguard_store_may_lead(pd, rules_of(pd, peer->region), peer->store);
}

bool safeguard_allows_transfer(const Fit *fit, NodeId target)
{
    uint32_t from = fit_rule_on(fit, fit->leader->store);
    uint32_t to = fit_rule_on(fit, target);
    if (from == to || (from != ORPHAN && to != ORPHAN && fit->set->rules[from].role == fit->set->rules[to].role))
        return true;
    Safeguard guard;
    safeguard_start(fit, fit->leader->store, &guard);
    return safeguard_allows(&guard, target);
}
