#include "models/pd/schedulers/hot_solver.h"

#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/fast/zone_filter.h"
#include "models/pd/placement/fit.h"

enum { COOLING_PERIODS = 3, SWAP_RANK = 3 };

typedef struct {
    const Pd *pd;
    HotType type;
    const Summary *summary;
    const GArray *expected;
    GArray *peer_lists;
    bool may_swap;
    Scoring scorings[2];
    Solution best;
} Search;

unsigned hot_target_state(const Pd *pd, NodeId id, HotType type)
{
    const Store *store = store_at(pd, id);
    bool leads = !(store->flags & (NO_LEADER_TARGET | STORE_RESERVED));
    bool takes = store_can_take_peer(store, pd_now(pd)) && !(store->flags & STORE_RESERVED);
    if (type == WRITE_PEER)
        return takes ? TAKES_PEER : 0;
    return !leads ? 0 : type == READ_LEADER && takes ? TAKES_LEAD | TAKES_PEER : TAKES_LEAD;
}

static bool is_eligible(const Search *search, const HotPeerStat *stat)
{
    const Pd *pd = search->pd;
    bool in_place = search->type == WRITE_PEER
                        ? region_peer_on(pd, stat->region, stat->store) && region_leader(pd, stat->region) != ID_NONE
                        : region_leader(pd, stat->region) == stat->store;
    if (!in_place || stat->leader_changed_ns > pd->last_tick_ns - COOLING_PERIODS * hot_cache_period_ns(pd, stat->flow))
        return false;
    for (uint32_t i = 0; i < search->expected->len; i++)
        if (g_array_index(search->expected, Expected, i).region == stat->region)
            return false;
    return true;
}

static const HotPeerList *peers_on(const Search *search, NodeId store)
{
    return hot_peers_on(search->peer_lists, search->pd, store, search->type, search->summary->dims);
}

static bool may_go(const Search *search, const HotPeer *peer, NodeId target)
{
    const Pd *pd = search->pd;
    const HotPeerStat *stat = hot_cache_entry(pd, peer->entry);
    const Peer *there = region_peer_on(pd, stat->region, target);
    if (!(hot_target_state(pd, target, search->type) & (there ? TAKES_LEAD : TAKES_PEER)) ||
        !is_eligible(search, stat) || !region_is_healthy(pd, stat->region, true))
        return false;
    Fit fit;
    fit_region(pd, stat->region, &fit);
    if (!fit_is_replicated(&fit) || (search->type != WRITE_PEER && !fit_rules_let_lead(fit.set, target)))
        return false;
    if (there)
        return !there->learner && !there->pending && fit_allows_transfer(&fit, target);
    Safeguard guard;
    safeguard_start(&fit, stat->store, &guard);
    return safeguard_allows(&guard, target);
}

static double moved_load(const Solution *solution, int dim)
{
    return solution->peer->loads[dim] - (solution->returned ? solution->returned->loads[dim] : 0);
}

static void find_bands(const Search *search, const Solution *solution, bool sends_back, Bands *bands)
{
    for (int dim = 0; dim < 2; dim++)
        bands[dim] =
            hot_bands(&search->scorings[dim], solution->source->levels[dim], solution->target->levels[dim], sends_back);
}

/* `back_bands` are for a dimension in which a swap brings back more than it sends. */
static void rank(const Search *search, Solution *solution, const Bands *bands, const Bands *back_bands)
{
    bool worth_moving = false;
    for (int dim = 0; dim < 2; dim++) {
        double load = moved_load(solution, dim);
        worth_moving |= fabs(load) >= search->scorings[dim].least_rate;
        solution->scores[dim] = hot_score(load < 0 ? &back_bands[dim] : &bands[dim], load);
    }
    int by_type = search->type != WRITE_LEADER ? hot_rank(solution->scores[0], solution->scores[1])
                  : solution->scores[0] > 0    ? 3
                                               : -1;
    solution->rank = worth_moving ? by_type : -1;
}

static bool is_acceptable(const Search *search, const Solution *solution)
{
    const bool *uniform = search->summary->uniform;
    return solution->rank >= (solution->returned ? SWAP_RANK : 1) &&
           !(uniform[0] && (solution->rank == 2 || solution->rank == 3)) && !(uniform[1] && solution->rank == 1);
}

/* Above 0 if `a` is better in that dimension. */
static int compare_in(const Search *search, const Solution *a, const Solution *b, int dim)
{
    double step = search->summary->dims[dim] == DIM_BYTE ? 100 : 10;
    int larger = ORDER_OF(floor(moved_load(a, dim) / step), floor(moved_load(b, dim) / step));
    if (search->type == WRITE_LEADER)
        return -larger;
    return a->scores[dim] != b->scores[dim] ? ORDER_OF(a->scores[dim], b->scores[dim])
           : a->scores[dim] == 2            ? larger
                                            : -larger;
}

/* All but the choice of the peer. */
static int compare_stores(const Solution *a, const Solution *b)
{
    int order = ORDER_OF(a->rank, b->rank);
    order = order ? order : ORDER_OF(b->returned != NULL, a->returned != NULL);
    order = order ? order : ORDER_OF(b->source->tier, a->source->tier);
    return order ? order : ORDER_OF(b->target->tier, a->target->tier);
}

static bool beats_best(const Search *search, const Solution *solution)
{
    if (!search->best.peer)
        return true;
    int leading = solution->rank == 1;
    int order = compare_stores(solution, &search->best);
    order = order ? order : compare_in(search, solution, &search->best, leading);
    return (order ? order : compare_in(search, solution, &search->best, !leading)) > 0;
}

static bool seeks_swaps(const Search *search)
{
    return search->may_swap && !(search->best.peer && search->best.rank >= SWAP_RANK && !search->best.returned);
}

static void try_swaps(Search *search, Solution solution, const Bands *bands)
{
    const GArray *peers = peers_on(search, solution.target->store)->peers;
    ShardId region = hot_cache_entry(search->pd, solution.peer->entry)->region;
    Bands back_bands[2];
    find_bands(search, &solution, true, back_bands);
    for (uint32_t i = 0; i < peers->len; i++) {
        solution.returned = &g_array_index(peers, HotPeer, i);
        rank(search, &solution, bands, back_bands);
        if (is_acceptable(search, &solution) && beats_best(search, &solution) &&
            hot_cache_entry(search->pd, solution.returned->entry)->region != region &&
            may_go(search, solution.peer, solution.target->store) &&
            may_go(search, solution.returned, solution.source->store))
            search->best = solution;
    }
}

/* Whether any peer could make this pair of stores the best. It spares most pairs the look at their peers. */
static bool is_promising(const Search *search, const Candidate *source, const Candidate *target)
{
    int hopes[2];
    for (int dim = 0; dim < 2; dim++)
        hopes[dim] = hot_can_improve(&search->scorings[dim], source->levels[dim], target->levels[dim]);
    Solution most = { .rank = search->type == WRITE_LEADER ? hot_rank(hopes[0], 0) : hot_rank(hopes[0], hopes[1]),
                      .source = source,
                      .target = target };
    /* Where the first dimension is even, only a move that helps the second is made. */
    if (most.rank < 1 || source->store == target->store || (search->summary->uniform[0] && !hopes[1]))
        return false;
    return seeks_swaps(search) || !search->best.peer || compare_stores(&most, &search->best) >= 0;
}

static void try_peer(Search *search, Solution solution, const Bands *bands)
{
    rank(search, &solution, bands, bands);
    if (is_acceptable(search, &solution) && beats_best(search, &solution) &&
        may_go(search, solution.peer, solution.target->store))
        search->best = solution;
    if ((solution.rank == 0 || solution.rank == 2) && seeks_swaps(search))
        try_swaps(search, solution, bands);
}

typedef struct {
    GPtrArray *for_peers;        /* Candidate */
    const Candidate **for_leads; /* by store; NULL if there is none at all */
} Targets;

static void try_followers(Search *search, const Candidate *source, const Targets *targets, const HotPeerList *list)
{
    for (uint32_t i = 0; i < list->followers->len; i++) {
        HotFollower follower = g_array_index(list->followers, HotFollower, i);
        const Candidate *target = targets->for_leads[follower.store];
        if (!target || !is_promising(search, source, target))
            continue;
        Solution solution = { .source = source,
                              .target = target,
                              .peer = &g_array_index(list->peers, HotPeer, follower.leader) };
        Bands bands[2];
        find_bands(search, &solution, false, bands);
        try_peer(search, solution, bands);
    }
}

static void try_pair(Search *search, const Candidate *source, const Candidate *target, const GArray *peers)
{
    Solution solution = { .source = source, .target = target };
    Bands bands[2];
    find_bands(search, &solution, false, bands);
    /* Where the second dimension is even, a peer that helps only there is neither moved nor swapped. */
    bool second_suffices = !search->summary->uniform[1];
    for (uint32_t i = 0; i < peers->len; i++) {
        solution.peer = &g_array_index(peers, HotPeer, i);
        int first = hot_score(&bands[0], solution.peer->loads[0]);
        if (first > 0 || ((first < 0 || second_suffices) && hot_score(&bands[1], solution.peer->loads[1]) > 0))
            try_peer(search, solution, bands);
    }
}

static void try_source(Search *search, const Candidate *source, const Targets *targets)
{
    const HotPeerList *list = peers_on(search, source->store);
    if (targets->for_leads)
        try_followers(search, source, targets, list);
    for (uint32_t k = 0; k < targets->for_peers->len && list->peers->len > 0; k++) {
        const Candidate *target = targets->for_peers->pdata[k];
        if (!zone_filter_separates(search->pd, source->store, target->store) && is_promising(search, source, target))
            try_pair(search, source, target, list->peers);
    }
}

/* Whether the best move so far is one that nothing from this source, or from those after it, can beat. */
static bool is_decided(const Search *search, const Candidate *source)
{
    const Solution *best = &search->best;
    return best->peer && !best->returned && best->rank == (search->type == WRITE_LEADER ? 3 : 4) &&
           best->source->tier < source->tier;
}

bool hot_search(const Pd *pd, const HotQuery *query, Solution *best)
{
    const Summary *summary = query->summary;
    Search search = { .pd = pd,
                      .type = query->type,
                      .summary = summary,
                      .expected = query->expected,
                      .peer_lists = query->peer_lists,
                      .may_swap = query->may_swap };
    for (int dim = 0; dim < 2; dim++)
        search.scorings[dim] =
            hot_scoring(dim == 0, pd->settings.hot.great_ratio, pd->settings.hot.least_rates[summary->dims[dim]]);
    g_autoptr(GPtrArray) for_peers = g_ptr_array_new();
    g_autofree const Candidate **for_leads = g_new0(const Candidate *, pd->stores->len);
    Targets targets = { for_peers, NULL };
    for (uint32_t i = 0; i < summary->targets->len; i++) {
        Candidate *target = &g_array_index(summary->targets, Candidate, i);
        if (query->openings[i] & TAKES_PEER)
            g_ptr_array_add(for_peers, target);
        if (query->openings[i] & TAKES_LEAD) {
            for_leads[target->store] = target;
            targets.for_leads = for_leads;
        }
    }
    for (uint32_t i = 0;
         i < summary->sources->len && !is_decided(&search, &g_array_index(summary->sources, Candidate, i)); i++)
        try_source(&search, &g_array_index(summary->sources, Candidate, i), &targets);
    *best = search.best;
    return best->peer != NULL;
}
