#include "models/pd/placement/fit.h"

typedef struct {
    uint32_t peers, wrong_roles;
    double isolation;
} Grade;

typedef struct {
    Fit *fit;
    Grade best[MOST_RULES];
    bool has_best;
    Grade grades[MOST_RULES];
    uint8_t rule_of[MOST_PEERS];
} FitSearch;

bool fit_has_role(const Fit *fit, const Peer *peer, Role role)
{
    if (peer->learner || role == ROLE_LEARNER)
        return peer->learner && role == ROLE_LEARNER;
    return role == ROLE_VOTER || (role == ROLE_LEADER) == (peer == fit->leader);
}

/* Above 0 if `a` is better, comparing the first `rules` in turn. */
static int compare_grades(const Grade *a, const Grade *b, uint32_t rules)
{
    int order = 0;
    for (uint32_t i = 0; i < rules && order == 0; i++) {
        order = ORDER_OF(a[i].peers, b[i].peers);
        order = order ? order : ORDER_OF(b[i].wrong_roles, a[i].wrong_roles);
        order = order ? order : ORDER_OF(a[i].isolation, b[i].isolation);
    }
    return order;
}

/* The next larger number with as many bits set. */
static uint64_t next_subset(uint64_t bits)
{
    uint64_t lowest = bits & -bits;
    uint64_t carried = bits + lowest;
    return bits == 0 ? UINT64_MAX : carried | ((bits ^ carried) / lowest >> 2);
}

/* Stops a search among dozens of peers early. The subsets tried first are those that PD prefers on a tie. */
enum { MOST_SUBSETS = 2000 };

static void search_from(FitSearch *search, uint32_t number, uint32_t budget)
{
    Fit *fit = search->fit;
    if (number == fit->set->count) {
        if (!search->has_best || compare_grades(search->grades, search->best, number) > 0) {
            memcpy(search->best, search->grades, sizeof search->best);
            memcpy(fit->rule_of, search->rule_of, sizeof fit->rule_of);
        }
        search->has_best = true;
        return;
    }
    const Rule *rule = &fit->set->rules[number];
    uint32_t candidates[MOST_PEERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < fit->count; i++)
        if (search->rule_of[i] == ORPHAN && rule->matches[fit->peers[i]->store])
            candidates[count++] = i;
    uint32_t tried = 0;
    for (uint64_t bits = (UINT64_C(1) << MIN(count, rule->count)) - 1; bits >> count == 0 && tried++ < budget;
         bits = next_subset(bits)) {
        Grade grade = { 0 };
        StoreSet taken = { .count = 0 };
        for (uint32_t k = 0; k < count; k++) {
            const Peer *peer = fit->peers[candidates[k]];
            search->rule_of[candidates[k]] = (uint8_t)(bits >> k & 1 ? number : ORPHAN);
            if (!(bits >> k & 1))
                continue;
            grade.peers++;
            grade.wrong_roles += !fit_has_role(fit, peer, rule->role);
            grade.isolation += rule_distinct(rule, peer->store, &taken);
            taken.stores[taken.count++] = peer->store;
        }
        search->grades[number] = grade;
        if (!search->has_best || compare_grades(search->grades, search->best, number + 1) >= 0)
            search_from(search, number + 1, MAX(budget / 8, 4));
    }
    for (uint32_t k = 0; k < count; k++)
        search->rule_of[candidates[k]] = ORPHAN;
}

static int health_class(const Peer *peer)
{
    return peer->down ? 2 : peer->pending;
}

void fit_region(const PdCluster *pd, ShardId region, Fit *fit)
{
    fit->region = region;
    fit->set = rules_of(pd, region);
    fit->leader = peer_at(pd, region_at(pd, region)->leader);
    fit->count = 0;
    bool all_match = true;
    EACH_PEER (pd, region, peer) {
        uint32_t position = fit->count++;
        for (; position > 0 && health_class(fit->peers[position - 1]) > health_class(peer); position--)
            fit->peers[position] = fit->peers[position - 1];
        fit->peers[position] = peer;
        all_match &= fit->set->rules[0].matches[peer->store];
    }
    memset(fit->rule_of, 0, sizeof fit->rule_of);
    if (!pd->settings.placement_rules || (fit->set->count == 1 && all_match && fit->count <= fit->set->copies))
        return;
    FitSearch search = { .fit = fit };
    memset(search.rule_of, ORPHAN, sizeof search.rule_of);
    search_from(&search, 0, MOST_SUBSETS);
}

bool fit_rule_is_satisfied(const Fit *fit, uint32_t rule)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < fit->count; i++) {
        if (fit->rule_of[i] != rule)
            continue;
        if (!fit_has_role(fit, fit->peers[i], fit->set->rules[rule].role))
            return false;
        count++;
    }
    return count == fit->set->rules[rule].count;
}

bool fit_is_replicated(const Fit *fit)
{
    for (uint32_t rule = 0; rule < fit->set->count; rule++)
        if (!fit_rule_is_satisfied(fit, rule))
            return false;
    return fit->count == fit->set->copies;
}

void fit_stores_of(const Fit *fit, uint32_t rule, StoreSet *stores)
{
    stores->count = 0;
    for (uint32_t i = 0; i < fit->count; i++)
        if (fit->rule_of[i] == rule)
            stores->stores[stores->count++] = fit->peers[i]->store;
}

uint32_t fit_rule_on(const Fit *fit, NodeId store)
{
    for (uint32_t i = 0; i < fit->count; i++)
        if (fit->peers[i]->store == store)
            return fit->rule_of[i];
    return ORPHAN;
}
