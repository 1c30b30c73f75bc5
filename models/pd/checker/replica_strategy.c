/* The part of checker.h that both kinds of checker share. */
#include "models/pd/checker/checker.h"
#include "models/pd/core/counter_rng.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store_bits.h"
#include "models/pd/filter/safeguard.h"
#include "models/pd/filter/store_filter.h"

static const char *lasting_objection(const PdCluster *pd, const Rule *rule, const StoreSet *set, NodeId store)
{
    unsigned flags = store_at(pd, store)->flags;
    if (flags & NO_PEER_TARGET)
        return flags & STORE_DOWN ? "down" : "being deleted";
    if ((flags & STORE_SPECIAL) || !rule->matches[store])
        return "ruled out by label";
    if (rule_breaks_isolation(rule, store, set))
        return "ruled out by the isolation level";
    return flags & STORE_LOW_ON_SPACE ? "past schedule.low-space-ratio" : NULL;
}

const char *replica_strategy_objection(const PdCluster *pd, ShardId region, const Rule *rule, const StoreSet *set,
                                       NodeId store)
{
    bool holds_one = region_peer_on(pd, region, store) && !(store_at(pd, store)->flags & NO_PEER_TARGET);
    return holds_one ? "holding a peer already" : lasting_objection(pd, rule, set, store);
}

static void wait_for(const PdCluster *pd, NodeId giver, Check *check)
{
    if (check->waits)
        return;
    check->waits = true;
    check->giver = giver;
    check->awaits_target = giver == ID_NONE || check->target != ID_NONE;
    memcpy(check->awaited, check->candidates, bits_words(pd->stores->len) * sizeof *check->awaited);
}

static bool needs_new_leader(const PdCluster *pd, ShardId region, NodeId leaving)
{
    if (leaving == ID_NONE || leaving != region_leader(pd, region))
        return false;
    EACH_PEER (pd, region, peer)
        if (peer->store != leaving && !peer->learner && safeguard_store_may_lead(pd, rules_of(pd, region), peer->store))
            return false;
    return true;
}

/* The best isolated store, if it is more so than `to_beat`; then the lowest score. ID_NONE if none, or none yet.
 * Where the new peer has to lead, PD tries again until it happens on a store that may. We take such a store at once. */
static NodeId select_store_to_add(const PdCluster *pd, ShardId region, const Rule *rule, const StoreSet *set,
                                  NodeId leaving, double to_beat, Check *check)
{
    bool must_lead = needs_new_leader(pd, region, leaving);
    bool has_candidates = false;
    size_t words = bits_words(pd->stores->len);
    uint64_t *candidates = check->candidates;
    CounterRng rng = counter_rng_now(pd, FOR_CHECKER, region);
    NodeId best = ID_NONE;
    double best_distinct = to_beat;
    double best_score = INFINITY;
    uint32_t ties = 0;
    SimTime now_ns = pd_now(pd);
    for (NodeId id = 0; id < pd->stores->len; id++) {
        double distinct = rule_distinct(rule, id, set);
        if (distinct < best_distinct || distinct <= to_beat || lasting_objection(pd, rule, set, id) ||
            region_peer_on(pd, region, id))
            continue;
        if (distinct > best_distinct) {
            memset(candidates, 0, words * sizeof *candidates);
            best = ID_NONE;
            best_distinct = distinct;
            best_score = INFINITY;
            has_candidates = false;
        }
        if (must_lead && !safeguard_store_may_lead(pd, rules_of(pd, region), id))
            continue;
        has_candidates = true;
        bits_add(candidates, id);
        if (!filter_peer_target(store_at(pd, id), now_ns))
            continue;
        double score = store_region_score(pd, store_at(pd, id), 0);
        ties = score < best_score ? 0 : ties;
        if (score <= best_score && counter_rng_below(&rng, ++ties) == 0) {
            best = id;
            best_score = score;
        }
    }
    check->target = best;
    if (has_candidates && best == ID_NONE)
        wait_for(pd, ID_NONE, check);
    return best;
}

NodeId select_store_to_remove(const PdCluster *pd, const Rule *rule, const StoreSet *set)
{
    NodeId best = ID_NONE;
    double best_key[3] = { 0 };
    for (uint32_t i = 0; i < set->count; i++) {
        const Store *store = store_at(pd, set->stores[i]);
        double key[3] = { filter_peer_source(store, pd_now(pd)), -rule_distinct(rule, set->stores[i], set),
                          store_region_score(pd, store, 0) };
        int order = best == ID_NONE;
        for (int k = 0; k < 3 && order == 0; k++)
            order = ORDER_OF(key[k], best_key[k]);
        if (order > 0) {
            best = set->stores[i];
            memcpy(best_key, key, sizeof key);
        }
    }
    return best;
}

bool check_giver(const PdCluster *pd, NodeId store, Check *check)
{
    if (filter_peer_source(store_at(pd, store), pd_now(pd)))
        return true;
    wait_for(pd, store, check);
    return false;
}

/* When the rules have changed, a region has its peers but in the wrong places: each new one is a move of an orphan. */
static NodeId replaced_orphan(const Fit *fit)
{
    if (fit->count < fit->set->copies)
        return ID_NONE;
    uint32_t already_spare = fit->count - fit->set->copies;
    for (uint32_t i = 0; i < fit->count; i++)
        if (fit->rule_of[i] == ORPHAN && already_spare-- == 0)
            return fit->peers[i]->store;
    return ID_NONE;
}

bool check_add(const PdCluster *pd, const Fit *fit, uint32_t number, Check *check)
{
    const Rule *rule = &fit->set->rules[number];
    StoreSet set;
    fit_stores_of(fit, number, &set);
    check->purpose = "a peer is missing";
    builder_start(&check->builder, fit->region, KIND_REPLICA, PRIORITY_HIGH);
    return select_store_to_add(pd, fit->region, rule, &set, ID_NONE, -1, check) != ID_NONE &&
           builder_add(pd, &check->builder, check->target, rule->role == ROLE_LEARNER, replaced_orphan(fit));
}

const char *check_reason_to_replace(const PdCluster *pd, const Peer *peer)
{
    unsigned flags = store_at(pd, peer->store)->flags;
    if (peer->down && (flags & STORE_DOWN))
        return "its peer is on a store that is down";
    return flags & STORE_OFFLINE ? "its peer is on a store that is being deleted" : NULL;
}

bool check_replace(const PdCluster *pd, const Fit *fit, const Peer *peer, NodeId successor, const char *purpose,
                   Check *check)
{
    uint32_t number = fit_rule_on(fit, peer->store);
    StoreSet set;
    fit_stores_of(fit, number, &set);
    /* A rule's only peer stays in the set, so that its successor is sought far from it. */
    if (set.count > 1)
        store_set_remove(&set, peer->store);
    check->purpose = purpose;
    builder_start(&check->builder, fit->region, KIND_REPLICA, PRIORITY_HIGH);
    return select_store_to_add(pd, fit->region, &fit->set->rules[number], &set, peer->store, -1, check) != ID_NONE &&
           builder_move(pd, &check->builder, peer->store, check->target, successor);
}

/* The region's stores that match any rule of that role. */
static void stores_of_role(const Fit *fit, Role role, StoreSet *set)
{
    set->count = 0;
    for (uint32_t i = 0; i < fit->count; i++) {
        bool matches = false;
        for (uint32_t k = 0; k < fit->set->count; k++)
            matches |= fit->set->rules[k].role == role && fit->set->rules[k].matches[fit->peers[i]->store];
        if (matches)
            set->stores[set->count++] = fit->peers[i]->store;
    }
}

static bool relocate(const PdCluster *pd, const Fit *fit, const Rule *rule, StoreSet others, NodeId leaving,
                     Check *check)
{
    store_set_remove(&others, leaving);
    builder_start(&check->builder, fit->region, KIND_REPLICA, PRIORITY_MEDIUM);
    return select_store_to_add(pd, fit->region, rule, &others, leaving, rule_distinct(rule, leaving, &others), check) !=
               ID_NONE &&
           check_giver(pd, leaving, check) && builder_move(pd, &check->builder, leaving, check->target, ID_NONE);
}

bool check_location(const PdCluster *pd, const Fit *fit, uint32_t number, Check *check)
{
    const Rule *rule = &fit->set->rules[number];
    if (rule->levels == 0)
        return false;
    StoreSet own;
    StoreSet others;
    stores_of_role(fit, rule->role, &others);
    fit_stores_of(fit, number, &own);
    if (own.count == 0 || rule_is_spread_fully(rule, &others))
        return false;
    check->purpose = "a better isolated store is free";
    /* PD tries one peer at each visit, chosen by scores and tokens that keep changing. Trying all of the worst isolated
     * at once spares the visits. */
    double worst = INFINITY;
    for (uint32_t i = 0; i < own.count; i++)
        worst = fmin(worst, rule_distinct(rule, own.stores[i], &own));
    StoreSet untried = { .count = 0 };
    for (uint32_t i = 0; i < own.count; i++)
        if (rule_distinct(rule, own.stores[i], &own) == worst)
            untried.stores[untried.count++] = own.stores[i];
    while (untried.count > 0) {
        NodeId leaving = select_store_to_remove(pd, &(Rule){ .levels = 0 }, &untried);
        if (relocate(pd, fit, rule, others, leaving, check))
            return true;
        store_set_remove(&untried, leaving);
    }
    return false;
}
