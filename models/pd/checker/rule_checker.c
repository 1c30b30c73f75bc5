/* The checker of checker.h that runs when placement rules are on (RuleChecker). */
#include "models/pd/checker/checker.h"
#include "models/pd/filter/safeguard.h"

static bool is_disconnected(const PdCluster *pd, const Peer *peer)
{
    return store_at(pd, peer->store)->flags & STORE_DISCONNECTED;
}

static const Peer *first_troubled(const PdCluster *pd, const Fit *fit)
{
    for (uint32_t rule = 0; rule < fit->set->count; rule++)
        for (uint32_t i = 0; i < fit->count; i++)
            if (fit->rule_of[i] == rule && (!peer_is_healthy(fit->peers[i]) || is_disconnected(pd, fit->peers[i])))
                return fit->peers[i];
    return NULL;
}

static bool swap_in_orphan(const PdCluster *pd, const Fit *fit, const Peer *troubled, Check *check)
{
    Safeguard guard;
    safeguard_start(fit, troubled->store, &guard);
    for (uint32_t i = 0; i < fit->count; i++) {
        const Peer *orphan = fit->peers[i];
        if (fit->rule_of[i] != ORPHAN || !peer_is_healthy(orphan) || is_disconnected(pd, orphan) ||
            !safeguard_allows(&guard, orphan->store))
            continue;
        check->purpose = "an orphan takes the place of a peer on a silent store";
        return (orphan->learner == troubled->learner ||
                builder_set_role(pd, &check->builder, orphan->store, troubled->learner)) &&
               builder_remove(pd, &check->builder, troubled->store, ID_NONE);
    }
    return false;
}

/* While the region is in trouble, one healthy orphan is kept in reserve. */
static const Peer *spare_orphan(const PdCluster *pd, const Fit *fit)
{
    const Peer *silent = NULL;
    for (uint32_t i = fit->count; i-- > 0;)
        silent = fit->rule_of[i] == ORPHAN && is_disconnected(pd, fit->peers[i]) ? fit->peers[i] : silent;
    bool has_reserve = false;
    for (uint32_t i = 0; i < fit->count; i++) {
        if (fit->rule_of[i] != ORPHAN)
            continue;
        if (!peer_is_healthy(fit->peers[i]))
            return fit->peers[i];
        if (has_reserve && fit->count > fit->set->copies)
            return silent ? silent : fit->peers[i];
        has_reserve = true;
    }
    return NULL;
}

static bool check_orphans(const PdCluster *pd, const Fit *fit, Check *check)
{
    const Peer *first = NULL;
    uint32_t orphans = 0;
    for (uint32_t i = 0; i < fit->count; i++)
        if (fit->rule_of[i] == ORPHAN && orphans++ == 0)
            first = fit->peers[i];
    if (!first)
        return false;
    const Peer *troubled = first_troubled(pd, fit);
    bool satisfied = true;
    for (uint32_t rule = 0; rule < fit->set->count; rule++)
        satisfied &= fit_rule_is_satisfied(fit, rule);
    check->purpose = "no rule needs the peer";
    builder_start(&check->builder, fit->region, KIND_REGION, PRIORITY_MEDIUM);
    if (satisfied && !troubled)
        return builder_remove(pd, &check->builder, first->store, ID_NONE);
    if (troubled && is_disconnected(pd, troubled) && swap_in_orphan(pd, fit, troubled, check))
        return true;
    const Peer *spare = orphans >= 2 ? spare_orphan(pd, fit) : NULL;
    builder_start(&check->builder, fit->region, KIND_REGION, PRIORITY_MEDIUM);
    return spare && builder_remove(pd, &check->builder, spare->store, ID_NONE);
}

/* Spreads a drained store's leaders. If the leaving peer itself has been chosen least, the builder decides. */
static NodeId least_chosen(const PdCluster *pd, const Fit *fit)
{
    NodeId best = ID_NONE;
    EACH_PEER (pd, fit->region, peer)
        if ((peer == fit->leader || safeguard_peer_may_lead(pd, peer)) &&
            (best == ID_NONE ||
             store_at(pd, peer->store)->times_chosen_to_lead < store_at(pd, best)->times_chosen_to_lead))
            best = peer->store;
    return best;
}

static bool replace(const PdCluster *pd, const Fit *fit, const Peer *peer, const char *purpose, Check *check)
{
    NodeId chosen = peer == fit->leader ? least_chosen(pd, fit) : ID_NONE;
    bool made = check_replace(pd, fit, peer, chosen == peer->store ? ID_NONE : chosen, purpose, check);
    check->new_leader = made ? chosen : ID_NONE;
    return made;
}

static bool free_a_peer(const PdCluster *pd, const Fit *fit, uint32_t number, Check *check)
{
    for (uint32_t i = 0; i < fit->count; i++) {
        uint32_t other = fit->rule_of[i];
        if (other != ORPHAN && other != number && fit->set->rules[number].matches[fit->peers[i]->store] &&
            fit_rule_is_satisfied(fit, other))
            return replace(pd, fit, fit->peers[i], "its peer is needed for another rule", check);
    }
    return false;
}

static bool fix_role(const PdCluster *pd, const Fit *fit, const Peer *peer, Role role, Check *check)
{
    check->purpose = "a peer has the wrong role for its rule";
    check->target = ID_NONE;
    if (peer->learner || role == ROLE_LEARNER) {
        builder_start(&check->builder, fit->region, KIND_REPLICA, PRIORITY_MEDIUM);
        return builder_set_role(pd, &check->builder, peer->store, role == ROLE_LEARNER);
    }
    builder_start(&check->builder, fit->region, KIND_LEADER, PRIORITY_MEDIUM);
    if (role == ROLE_LEADER)
        return builder_transfer(pd, &check->builder, peer->store);
    EACH_PEER (pd, fit->region, other)
        if (other != peer && !other->learner && safeguard_store_may_lead(pd, fit->set, other->store))
            return builder_transfer(pd, &check->builder, other->store);
    return false;
}

static bool check_rule(const PdCluster *pd, const Fit *fit, uint32_t number, Check *check)
{
    const Rule *rule = &fit->set->rules[number];
    const Peer *to_replace = NULL;
    const Peer *miscast = NULL;
    uint32_t count = 0;
    for (uint32_t i = fit->count; i-- > 0;) {
        if (fit->rule_of[i] != number)
            continue;
        count++;
        to_replace = check_reason_to_replace(pd, fit->peers[i]) ? fit->peers[i] : to_replace;
        miscast = fit_has_role(fit, fit->peers[i], rule->role) ? miscast : fit->peers[i];
    }
    if (count < rule->count)
        return check_add(pd, fit, number, check) || (!check->waits && free_a_peer(pd, fit, number, check));
    if (check->only_adds)
        return false;
    if (to_replace)
        return replace(pd, fit, to_replace, check_reason_to_replace(pd, to_replace), check);
    return miscast ? fix_role(pd, fit, miscast, rule->role, check) : check_location(pd, fit, number, check);
}

bool check_rules(const PdCluster *pd, const Fit *fit, Check *check)
{
    check->checker = "rule-checker";
    if (!check->only_adds && check_orphans(pd, fit, check))
        return true;
    for (uint32_t number = 0; number < fit->set->count; number++)
        if (check_rule(pd, fit, number, check))
            return true;
    return false;
}
