#include "models/pd/schedulers/balance_region.h"

#include "models/cluster/probes/recorder.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/fast/target_candidates.h"
#include "models/pd/fast/unmovable_cache.h"
#include "models/pd/fast/zone_filter.h"
#include "models/pd/operator/influence.h"
#include "models/pd/operator/operator.h"
#include "models/pd/placement/fit.h"
#include "models/pd/schedulers/balancer.h"

enum { INFLUENCE_FACTOR = 5, FEWEST_REGIONS_TO_SKIP_EMPTY = 100 };

struct RegionSearch {
    GArray *proofs; /* Reach, by store */
    GArray *viable; /* the targets of the source being visited */
    TargetCandidates *candidates;
    bool has_proofs;
    bool struggles; /* it has failed for long enough that a proof of impossibility is worth its cost */
};

static void clear_proof(void *item)
{
    unmovable_cache_forget(item);
}

RegionSearch *region_search_new(void)
{
    RegionSearch *search = g_new(RegionSearch, 1);
    *search = (RegionSearch){ .proofs = g_array_new(FALSE, TRUE, sizeof(Unmovable)),
                              .viable = ids_new(),
                              .candidates = target_candidates_new() };
    g_array_set_clear_func(search->proofs, clear_proof);
    return search;
}

void region_search_free(RegionSearch *search)
{
    g_array_unref(search->proofs);
    g_array_unref(search->viable);
    target_candidates_free(search->candidates);
    g_free(search);
}

void balance_region_reset(Pd *pd)
{
    RegionSearch *search = pd->region_search;
    g_array_set_size(search->proofs, pd->stores->len);
    for (NodeId store = 0; store < pd->stores->len; store++)
        unmovable_cache_forget(&g_array_index(search->proofs, Unmovable, store));
    search->has_proofs = false;
    target_candidates_reset(search->candidates);
}

void balance_region_follow(const Pd *pd, ShardId region)
{
    if (pd->region_search->has_proofs)
        EACH_PEER (pd, region, peer)
            unmovable_cache_note_change(&g_array_index(pd->region_search->proofs, Unmovable, peer->store), region);
}

void balance_region_note_backoff(const Pd *pd, bool at_longest)
{
    pd->region_search->struggles = at_longest && !pd->profile->never_rests;
}

int64_t balance_region_caution(const Store *store, int64_t tolerant_mib)
{
    return INFLUENCE_FACTOR * llabs(store->influence.size_mib + store->recent_mib) + tolerant_mib;
}

static void appraise(const Pd *pd, NodeId id, int64_t tolerant_resource, StoreScore *score)
{
    const Store *store = store_at(pd, id);
    bool gives = !(store->flags & (STORE_ABSENT | NO_PEER_SOURCE_YET)) && !store_is_set_aside(store);
    bool takes = gives && !(store->flags & (NO_PEER_TARGET | NO_PEER_TARGET_YET | STORE_SPECIAL));
    /* Influence has its sign in the order of the stores. In the test it always argues against the move. */
    int64_t caution = balance_region_caution(store, tolerant_resource);
    score->score = store_region_score(pd, store, store->influence.size_mib + store->recent_mib);
    score->source_test = gives ? store_region_score(pd, store, -caution) : -INFINITY;
    score->target_test = takes ? store_region_score(pd, store, caution) : INFINITY;
    /* PD looks for targets among the sources. */
    score->gives_ns = gives ? store_token_ns(store, REMOVE_PEER) : SIM_NEVER;
    score->takes_ns = takes ? MAX(score->gives_ns, store_token_ns(store, ADD_PEER)) : SIM_NEVER;
    target_candidates_follow(pd->region_search->candidates, pd, id, score);
}

static void refresh(Pd *pd)
{
    if (pd->zone_filter_stale) {
        zone_filter_follow_all(pd);
        target_candidates_reset(pd->region_search->candidates);
    }
    pd->zone_filter_stale = false;
    balancer_refresh(pd->region_balancer, pd, balancer_tolerant_resource(pd), appraise);
}

static bool is_drawable(const Pd *pd, ShardId region, bool pending_allowed, Fit *fit)
{
    if (!region_is_healthy(pd, region, pending_allowed) ||
        (region_at(pd, region)->size_mib <= 1 && pd->region_count >= FEWEST_REGIONS_TO_SKIP_EMPTY))
        return false;
    /* Fitting several rules is dear, and a region that cannot be repaired is drawn again and again. */
    if (region_at(pd, region)->misfit_as_of == pd->rules_version && !pd->profile->never_rests)
        return false;
    fit_region(pd, region, fit);
    region_at(pd, region)->misfit_as_of = fit_is_replicated(fit) ? 0 : pd->rules_version;
    return region_at(pd, region)->misfit_as_of == 0;
}

static bool passes_draw(const Pd *pd, ShardId region, PeerList list)
{
    Fit fit;
    return is_drawable(pd, region, list == PENDING_PEERS, &fit) &&
           !(fit.leader && (store_at(pd, fit.leader->store)->flags & STORE_BUSY));
}

/* The first of `targets` that may have the source's peer. */
static NodeId first_target(const Pd *pd, const Fit *fit, NodeId source, const GArray *targets)
{
    if (region_is_hot(pd, fit->region) || region_leader(pd, fit->region) == ID_NONE)
        return ID_NONE;
    Safeguard guard;
    safeguard_start(fit, source, &guard);
    for (uint32_t i = 0; i < targets->len; i++)
        if (safeguard_allows(&guard, ids_at(targets, i)) && !region_peer_on(pd, fit->region, ids_at(targets, i)))
            return ids_at(targets, i);
    return ID_NONE;
}

static bool is_movable(const Pd *pd, ShardId region, NodeId source, const GArray *targets)
{
    Fit fit;
    return is_drawable(pd, region, region_peer_on(pd, region, source)->pending, &fit) &&
           first_target(pd, &fit, source, targets) != ID_NONE;
}

static bool try_source(Pd *pd, NodeId source, CounterRng *rng)
{
    const PdBalancer *balancer = pd->region_balancer;
    static const PeerList lists[] = { PENDING_PEERS, FOLLOWERS, LEADERS, LEARNERS };
    ShardId region = ID_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(lists) && region == ID_NONE; i++)
        region = balancer_draw(pd, source, lists[i], rng, passes_draw);
    if (region == ID_NONE)
        return false;
    Fit fit;
    fit_region(pd, region, &fit);
    NodeId target = first_target(pd, &fit, source, pd->region_search->viable);
    OperatorBuilder builder;
    builder_start(&builder, region, KIND_REGION, PRIORITY_MEDIUM);
    if (target == ID_NONE || !builder_move(pd, &builder, source, target, ID_NONE))
        return false;
    const char *reason =
        !pd->cluster->begun
            ? ""
            : recorder_reason(pd->cluster,
                              "balance-region: the scores are %" G_GINT64_FORMAT " and %" G_GINT64_FORMAT
                              ", past a margin of %" G_GINT64_FORMAT " MiB each",
                              (gint64)fmin(balancer->scores[source].score, 9e18),
                              (gint64)fmin(balancer->scores[target].score, 9e18), balancer->tolerant_resource);
    operator_submit(pd, &builder, reason);
    return true;
}

/* From the lowest score up, since targets run out first. */
static bool has_tokens_to_come(const PdBalancer *balancer, SimTime now_ns)
{
    for (uint32_t position = balancer->count; position-- > 0;) {
        const StoreScore *score = &balancer->scores[balancer->order[position]];
        SimTime ready_ns = score->takes_ns != SIM_NEVER ? score->takes_ns : score->gives_ns;
        if (ready_ns > now_ns && ready_ns != SIM_NEVER)
            return true;
    }
    return false;
}

/* Whether some pair of stores would pass the test, with all the tokens that there could be. */
static bool has_uneven_pair(const PdBalancer *balancer)
{
    double best_source = -INFINITY;
    double best_target = INFINITY;
    for (uint32_t position = 0; position < balancer->count && best_source <= best_target; position++) {
        best_source = MAX(best_source, balancer->scores[balancer->order[position]].source_test);
        best_target = MIN(best_target, balancer->scores[balancer->order[balancer->count - 1 - position]].target_test);
    }
    return best_source > best_target;
}

static Round visit(Pd *pd, NodeId source, uint32_t round)
{
    RegionSearch *search = pd->region_search;
    target_candidates_targets(search->candidates, pd, source, search->viable);
    Unmovable *proof = &g_array_index(search->proofs, Unmovable, source);
    bool possible = search->viable->len > 0 &&
                    unmovable_cache_is_possible(proof, pd, source, search->viable, is_movable, search->struggles);
    search->has_proofs |= proof->barren != NULL;
    if (!possible)
        return ROUND_NOTHING;
    CounterRng rng = counter_rng_with(counter_rng_now(pd, FOR_REGION, round), source);
    for (uint32_t try = 0; try < pd->region_balancer->scores[source].quota; try++)
        if (try_source(pd, source, &rng))
            return ROUND_FOUND;
    return ROUND_MISSED;
}

Round balance_region_round(Pd *pd, uint32_t round)
{
    PdBalancer *balancer = pd->region_balancer;
    TargetCandidates *candidates = pd->region_search->candidates;
    SimTime now_ns = pd_now(pd);
    bool influence_lingers = influence_expire(pd);
    refresh(pd);
    bool tokens_to_come = has_tokens_to_come(balancer, now_ns);
    pd->balancer_hold = tokens_to_come && has_uneven_pair(balancer) ? STORE_LIMIT_KEY : NULL;

    bool hopeful = false;
    for (uint32_t position = 0, end = target_candidates_survey(candidates, pd) ? balancer->count : 0; position < end;
         position++) {
        NodeId source = balancer->order[position];
        if (!target_candidates_serves(candidates, source, &balancer->scores[source]) ||
            balancer->scores[source].gives_ns > now_ns)
            continue;
        Round result = visit(pd, source, round);
        if (result == ROUND_FOUND) {
            balancer_note_misses(balancer, position, now_ns, 1);
            balancer_note_visit(balancer, source, true);
            return ROUND_FOUND;
        }
        hopeful |= result == ROUND_MISSED;
    }
    /* Without hope, the other rounds are skipped. */
    balancer_note_misses(balancer, balancer->count, now_ns, hopeful ? 1 : ROUNDS);
    if (hopeful)
        return ROUND_MISSED;
    return tokens_to_come || influence_lingers ? ROUND_HELD : ROUND_NOTHING;
}
