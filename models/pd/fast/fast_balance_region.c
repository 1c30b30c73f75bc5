#include "models/pd/fast/fast_balance_region.h"

#include "models/pd/core/region.h"
#include "models/pd/fast/score_bounds.h"
#include "models/pd/fast/score_cache.h"
#include "models/pd/fast/target_candidates.h"
#include "models/pd/fast/unmovable_cache.h"
#include "models/pd/operator/influence.h"
#include "models/pd/operator/operator.h"
#include "models/pd/schedulers/balance_region.h"

/* Bounds are sought after so many idle rounds in a row, and for so many heartbeats. */
enum { IDLE_ROUNDS_BEFORE_BOUNDS = 3, BOUNDED_HEARTBEATS = 2 * HULL_LONG };

struct RegionSearch {
    Scheduling *scheduling;
    ZoneFilter *zones;
    ScoreCache cache;
    TargetCandidates *candidates;
    GArray *proofs;       /* Unmovable, by store */
    GArray *misfits;      /* bool, by region; empty while there has been none */
    GArray *stores;       /* scratch */
    GArray *bounds;       /* TestBounds, by store */
    uint32_t idle_rounds; /* since the last news */
    bool has_proofs;
    bool is_even; /* within those bounds, no store has a target */
};

static void clear_proof(void *item)
{
    unmovable_cache_forget(item);
}

RegionSearch *region_search_new(Scheduling *scheduling, ZoneFilter *zones)
{
    RegionSearch *search = g_new(RegionSearch, 1);
    *search = (RegionSearch){ .scheduling = scheduling,
                              .zones = zones,
                              .cache = { .kind = REGION_SCORE,
                                         .appraise = balance_region_appraise,
                                         .quotas = scheduling->retry_quotas[REGION_SCORE] },
                              .candidates = target_candidates_new(&search->cache.ranking, zones),
                              .proofs = g_array_new(FALSE, TRUE, sizeof(Unmovable)),
                              .misfits = g_array_new(FALSE, TRUE, sizeof(bool)),
                              .stores = ids_new(),
                              .bounds = g_array_new(FALSE, FALSE, sizeof(TestBounds)) };
    g_array_set_clear_func(search->proofs, clear_proof);
    return search;
}

void region_search_free(RegionSearch *search)
{
    score_cache_clear(&search->cache);
    target_candidates_free(search->candidates);
    g_array_unref(search->proofs);
    g_array_unref(search->misfits);
    g_array_unref(search->stores);
    g_array_unref(search->bounds);
    g_free(search);
}

void region_search_add_store(RegionSearch *search)
{
    score_cache_add_store(&search->cache);
    g_array_set_size(search->proofs, search->cache.ranking.count);
}

void region_search_reset(RegionSearch *search)
{
    for (NodeId store = 0; store < search->proofs->len; store++)
        unmovable_cache_forget(&g_array_index(search->proofs, Unmovable, store));
    search->has_proofs = false;
    g_array_set_size(search->misfits, 0);
    target_candidates_reset(search->candidates);
}

void region_search_stir(RegionSearch *search)
{
    search->idle_rounds = 0;
    search->is_even = false;
}

void region_search_note_refill(RegionSearch *search)
{
    score_cache_note_refill(&search->cache);
}

void region_search_follow(RegionSearch *search, ShardId region)
{
    if (region < search->misfits->len)
        g_array_index(search->misfits, bool, region) = false;
    if (search->has_proofs)
        EACH_PEER (search->scheduling->pd, region, peer)
            unmovable_cache_note_change(&g_array_index(search->proofs, Unmovable, peer->store), region);
}

/* Fitting several rules is dear, and a region that cannot be repaired is drawn again and again. */
static PickVerdict filter_region(const PdCluster *pd, ShardId region, bool pending_allowed, GArray *misfits)
{
    if (region < misfits->len && g_array_index(misfits, bool, region))
        return PICK_NOT_REPLICATED;
    PickVerdict verdict = balance_region_filter(pd, region, pending_allowed);
    if (verdict == PICK_NOT_REPLICATED)
        g_array_index(g_array_set_size(misfits, pd->regions->len), bool, region) = true;
    return verdict;
}

static bool passes_filters(const PdCluster *pd, ShardId region, PeerList list, void *misfits)
{
    return filter_region(pd, region, list == PENDING_PEERS, misfits) == PICK_PASSES;
}

/* A busy sender proves nothing, as its state changes without the region's. */
static bool is_movable(const PdCluster *pd, ShardId region, NodeId source, const GArray *targets, void *misfits)
{
    PickVerdict verdict = filter_region(pd, region, region_peer_on(pd, region, source)->pending, misfits);
    return (verdict == PICK_PASSES || verdict == PICK_SENDER_BUSY) &&
           balance_region_first_target(pd, region, source, targets) != ID_NONE;
}

static void refresh(RegionSearch *search, const PdCluster *pd)
{
    if (zone_filter_refresh(search->zones, pd))
        target_candidates_reset(search->candidates);
    score_cache_refresh(&search->cache, pd, balancer_tolerant_resource(pd), search->stores);
    for (uint32_t i = 0; i < search->stores->len; i++)
        target_candidates_follow(search->candidates, pd, ids_at(search->stores, i));
}

/* To one of search->stores. */
static bool may_move_from(RegionSearch *search, NodeId source, bool prove)
{
    Unmovable *proof = &g_array_index(search->proofs, Unmovable, source);
    bool possible =
        search->stores->len > 0 && unmovable_cache_is_possible(proof, search->scheduling->pd, source, search->stores,
                                                               (Movable){ is_movable, search->misfits }, prove);
    search->has_proofs |= proof->barren != NULL;
    return possible;
}

static Round visit(RegionSearch *search, NodeId source, uint32_t round, bool backed_off)
{
    target_candidates_targets(search->candidates, search->scheduling->pd, source, search->stores);
    if (!may_move_from(search, source, backed_off))
        return ROUND_NOTHING;
    RegionVisit draws = { source, search->stores, passes_filters, search->misfits };
    return balance_region_visit(search->scheduling, &search->cache.ranking, &draws, round) ? ROUND_FOUND : ROUND_MISSED;
}

static Round visit_sources(RegionSearch *search, uint32_t round, bool backed_off)
{
    PdCluster *pd = search->scheduling->pd;
    const StoreRanking *ranking = &search->cache.ranking;
    SimTime now_ns = pd_now(pd);
    bool influence_lingers = influence_expire(pd);
    refresh(search, pd);
    bool tokens_to_come = balance_region_note_hold(pd, ranking);

    bool hopeful = false;
    uint32_t end = target_candidates_survey(search->candidates, pd) ? ranking->count : 0;
    for (uint32_t position = 0; position < end; position++) {
        NodeId source = ranking->order[position];
        if (!target_candidates_serves(search->candidates, source) || ranking->scores[source].gives_ns > now_ns)
            continue;
        Round result = visit(search, source, round, backed_off);
        if (result == ROUND_FOUND) {
            score_cache_note_misses(&search->cache, position, now_ns, 1);
            score_cache_note_visit(&search->cache, source, true);
            return ROUND_FOUND;
        }
        hopeful |= result == ROUND_MISSED;
    }
    /* Without hope, the other rounds are skipped. */
    score_cache_note_misses(&search->cache, ranking->count, now_ns, hopeful ? 1 : ROUNDS);
    if (hopeful)
        return ROUND_MISSED;
    return tokens_to_come || influence_lingers ? ROUND_HELD : ROUND_NOTHING;
}

/* Returns the lowest test that any target can have. The ranking is current. */
static double find_bounds(RegionSearch *search, SimTime until_ns)
{
    const StoreRanking *ranking = &search->cache.ranking;
    TestBounds *bounds = &g_array_index(g_array_set_size(search->bounds, ranking->count), TestBounds, 0);
    double lowest_target = INFINITY;
    for (NodeId store = 0; store < ranking->count; store++) {
        bounds[store] = score_bounds(search->scheduling->pd, ranking, store, until_ns);
        lowest_target = MIN(lowest_target, bounds[store].lowest_target_test);
    }
    return lowest_target;
}

/* Fills search->stores. */
static void list_possible_targets(RegionSearch *search, NodeId source, double lowest_target)
{
    const TestBounds *bounds = &g_array_index(search->bounds, TestBounds, 0);
    double highest = bounds[source].highest_source_test;
    g_array_set_size(search->stores, 0);
    for (NodeId target = 0; highest > lowest_target && target < search->bounds->len; target++)
        if (target != source && highest > bounds[target].lowest_target_test &&
            !zone_filter_separates(search->zones, search->scheduling->pd, source, target))
            ids_add(search->stores, target);
}

static bool stays_even(RegionSearch *search)
{
    const PdCluster *pd = search->scheduling->pd;
    if (operators_any(pd))
        return false;
    double lowest_target =
        find_bounds(search, sim_after(pd_now(pd), BOUNDED_HEARTBEATS * pd->settings.store_heartbeat_ns));
    for (NodeId source = 0; source < search->bounds->len; source++) {
        list_possible_targets(search, source, lowest_target);
        if (search->stores->len > 0)
            return false;
    }
    return true;
}

static bool is_within_bounds(const RegionSearch *search)
{
    for (NodeId store = 0; store < search->bounds->len; store++)
        if (!score_bounds_cover(&g_array_index(search->bounds, TestBounds, store),
                                &store_at(search->scheduling->pd, store)->space))
            return false;
    return true;
}

Round region_search_round(RegionSearch *search, uint32_t round, bool backed_off)
{
    /* The idle round before the bounds were found has left every quota at 1. */
    if (search->is_even && is_within_bounds(search))
        return ROUND_NOTHING;
    Round result = visit_sources(search, round, backed_off);
    if (search->is_even || result != ROUND_NOTHING || !backed_off)
        region_search_stir(search);
    else if (++search->idle_rounds == IDLE_ROUNDS_BEFORE_BOUNDS)
        search->is_even = stays_even(search);
    return result;
}

bool region_search_stays_idle(RegionSearch *search, SimTime until_ns)
{
    region_search_stir(search);
    refresh(search, search->scheduling->pd);
    double lowest_target = find_bounds(search, until_ns);
    for (NodeId source = 0; source < search->bounds->len; source++) {
        list_possible_targets(search, source, lowest_target);
        if (may_move_from(search, source, true))
            return false;
    }
    return true;
}
