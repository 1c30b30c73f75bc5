#include "models/pd/hot_search.h"

#include <gsl/gsl_statistics_double.h>

#include "models/pd/confinement.h"
#include "models/pd/fit.h"
#include "models/pd/region.h"
#include "models/pd/store.h"

enum { COOLING_PERIODS = 3, SWAP_RANK = 3 };

typedef struct {
    const Pd *pd;
    HotType type;
    const Summary *summary;
    const GArray *expected;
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

static bool is_eligible(const Search *search, const Heat *heat)
{
    const Pd *pd = search->pd;
    bool in_place = search->type == WRITE_PEER
                        ? region_peer_on(pd, heat->region, heat->store) && region_leader(pd, heat->region) != ID_NONE
                        : region_leader(pd, heat->region) == heat->store;
    if (!in_place || pd->last_tick_ns - heat->leader_changed_ns < COOLING_PERIODS * hot_cache_period_ns(pd, heat->flow))
        return false;
    for (uint32_t i = 0; i < search->expected->len; i++)
        if (g_array_index(search->expected, Expected, i).region == heat->region)
            return false;
    return true;
}

/* Moves the `count` hottest of the peers from `first` on to the front of those. */
static void bring_forward(GPtrArray *peers, uint32_t first, uint32_t count, Dimension dim)
{
    if (count == 0)
        return;
    uint32_t rest = peers->len - first;
    g_autofree double *loads = g_new(double, rest);
    for (uint32_t i = 0; i < rest; i++)
        loads[i] = ((const Heat *)peers->pdata[first + i])->loads[dim];
    double least = gsl_stats_select(loads, 1, rest, rest - count);
    uint32_t next = first;
    for (int ties = 0; ties <= 1; ties++) {
        for (uint32_t i = next; i < peers->len && next < first + count; i++) {
            Heat *peer = peers->pdata[i];
            if (ties ? peer->loads[dim] < least : peer->loads[dim] <= least)
                continue;
            peers->pdata[i] = peers->pdata[next];
            peers->pdata[next++] = peer;
        }
    }
}

/* Keeps the hottest of the two dimensions, half from each. */
static void keep_hottest(const Search *search, GPtrArray *peers, uint32_t count)
{
    bring_forward(peers, 0, count - count / 2, search->summary->dims[0]);
    bring_forward(peers, count - count / 2, count / 2, search->summary->dims[1]);
    g_ptr_array_set_size(peers, (int)count);
}

static GPtrArray *hot_peers_on(const Search *search, NodeId store)
{
    const HeatList *list = hot_cache_list(search->pd, store, hot_type_flow(search->type));
    const GArray *entries = search->type == WRITE_PEER ? list->visible : list->visible_leaders;
    GPtrArray *peers = g_ptr_array_sized_new(entries->len);
    for (uint32_t i = 0; i < entries->len; i++)
        g_ptr_array_add(peers, hot_cache_entry(search->pd, ids_at(entries, i)));
    if (peers->len > (uint32_t)search->pd->settings.hot.most_peers)
        keep_hottest(search, peers, (uint32_t)search->pd->settings.hot.most_peers);
    return peers;
}

static bool may_go(const Search *search, const Heat *heat, NodeId target)
{
    const Pd *pd = search->pd;
    const Peer *there = region_peer_on(pd, heat->region, target);
    if (!(hot_target_state(pd, target, search->type) & (there ? TAKES_LEAD : TAKES_PEER)) ||
        !is_eligible(search, heat) || !region_is_healthy(pd, heat->region, true))
        return false;
    Fit fit;
    fit_region(pd, heat->region, &fit);
    if (!fit_is_replicated(&fit) || (search->type != WRITE_PEER && !fit_rules_let_lead(fit.set, target)))
        return false;
    if (there)
        return !there->learner && !there->pending && fit_allows_transfer(&fit, target);
    Safeguard guard;
    safeguard_start(&fit, heat->store, &guard);
    return safeguard_allows(&guard, target);
}

static double moved_load(const Search *search, const Solution *solution, int dim)
{
    Dimension dimension = search->summary->dims[dim];
    return solution->peer->loads[dimension] - (solution->returned ? solution->returned->loads[dimension] : 0);
}

static void find_bands(const Search *search, const Solution *solution, Bands *bands)
{
    for (int dim = 0; dim < 2; dim++)
        bands[dim] = hot_bands(&search->scorings[dim], solution->source->levels[dim], solution->target->levels[dim],
                               solution->returned && moved_load(search, solution, dim) < 0);
}

static void rank(const Search *search, Solution *solution, const Bands *bands)
{
    bool worth_moving = false;
    for (int dim = 0; dim < 2; dim++) {
        double load = moved_load(search, solution, dim);
        worth_moving |= fabs(load) >= search->scorings[dim].least_rate;
        solution->scores[dim] = hot_score(&bands[dim], load);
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
    int larger = ORDER_OF(floor(moved_load(search, a, dim) / step), floor(moved_load(search, b, dim) / step));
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

static void try_swaps(Search *search, Solution solution)
{
    if (!may_go(search, solution.peer, solution.target->store))
        return;
    g_autoptr(GPtrArray) peers = hot_peers_on(search, solution.target->store);
    for (uint32_t i = 0; i < peers->len; i++) {
        Bands bands[2];
        solution.returned = peers->pdata[i];
        find_bands(search, &solution, bands);
        rank(search, &solution, bands);
        if (is_acceptable(search, &solution) && beats_best(search, &solution) &&
            solution.returned->region != solution.peer->region &&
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
    rank(search, &solution, bands);
    if (is_acceptable(search, &solution) && beats_best(search, &solution) &&
        may_go(search, solution.peer, solution.target->store))
        search->best = solution;
    if ((solution.rank == 0 || solution.rank == 2) && seeks_swaps(search))
        try_swaps(search, solution);
}

typedef struct {
    GPtrArray *for_peers;        /* Candidate */
    const Candidate **for_leads; /* by store; or NULL */
    bool any_for_leads;
} Targets;

static void try_followers(Search *search, const Candidate *source, const Targets *targets, const GPtrArray *peers)
{
    for (uint32_t i = 0; i < peers->len; i++) {
        EACH_PEER (search->pd, ((const Heat *)peers->pdata[i])->region, follower) {
            Solution solution = { .source = source,
                                  .target = targets->for_leads[follower->store],
                                  .peer = peers->pdata[i] };
            if (!solution.target || !is_promising(search, source, solution.target))
                continue;
            Bands bands[2];
            find_bands(search, &solution, bands);
            try_peer(search, solution, bands);
        }
    }
}

/* False only if no well placed region with a peer on `a` could be led from `b`. */
static bool shares_regions(const Pd *pd, NodeId a, NodeId b)
{
    for (uint32_t i = 0; i < pd->rule_sets->len; i++) {
        const RuleSet *set = pd->rule_sets->pdata[i];
        if (fit_rules_let_lead(set, b) && (set->count > 1 || set->rules[0].matches[a]))
            return true;
    }
    return false;
}

static void try_source(Search *search, const Candidate *source, const Targets *targets)
{
    bool may_hand_over = false;
    for (uint32_t i = 0; i < search->summary->targets->len && targets->any_for_leads && !may_hand_over; i++) {
        const Candidate *target = &g_array_index(search->summary->targets, Candidate, i);
        may_hand_over = targets->for_leads[target->store] && shares_regions(search->pd, source->store, target->store) &&
                        is_promising(search, source, target);
    }
    g_autoptr(GPtrArray) peers = may_hand_over ? hot_peers_on(search, source->store) : NULL;
    if (peers)
        try_followers(search, source, targets, peers);
    for (uint32_t k = 0; k < targets->for_peers->len; k++) {
        Solution solution = { .source = source, .target = targets->for_peers->pdata[k] };
        if (confinement_separates(search->pd, source->store, solution.target->store) ||
            !is_promising(search, source, solution.target))
            continue;
        peers = peers ? peers : hot_peers_on(search, source->store);
        Bands bands[2];
        find_bands(search, &solution, bands);
        for (uint32_t i = 0; i < peers->len; i++) {
            solution.peer = peers->pdata[i];
            const double *loads = solution.peer->loads;
            if (hot_score(&bands[0], loads[search->summary->dims[0]]) > 0 ||
                hot_score(&bands[1], loads[search->summary->dims[1]]) > 0)
                try_peer(search, solution, bands);
        }
    }
}

/* Whether the best move so far is one that nothing from this source, or from those after it, can beat. */
static bool is_decided(const Search *search, const Candidate *source)
{
    const Solution *best = &search->best;
    return best->peer && !best->returned && best->rank == (search->type == WRITE_LEADER ? 3 : 4) &&
           best->source->tier < source->tier;
}

bool hot_search(const Pd *pd, HotType type, const Summary *summary, const GArray *expected, bool may_swap,
                Solution *best)
{
    Search search = { .pd = pd, .type = type, .summary = summary, .expected = expected, .may_swap = may_swap };
    for (int dim = 0; dim < 2; dim++)
        search.scorings[dim] =
            hot_scoring(dim == 0, pd->settings.hot.great_ratio, pd->settings.hot.least_rates[summary->dims[dim]]);
    g_autoptr(GPtrArray) for_peers = g_ptr_array_new();
    g_autofree const Candidate **for_leads = g_new0(const Candidate *, pd->stores->len);
    Targets targets = { for_peers, for_leads, false };
    for (uint32_t i = 0; i < summary->targets->len; i++) {
        Candidate *target = &g_array_index(summary->targets, Candidate, i);
        unsigned state = hot_target_state(pd, target->store, type);
        if (state & TAKES_PEER)
            g_ptr_array_add(for_peers, target);
        for_leads[target->store] = state & TAKES_LEAD ? target : NULL;
        targets.any_for_leads |= (state & TAKES_LEAD) != 0;
    }
    for (uint32_t i = 0;
         i < summary->sources->len && !is_decided(&search, &g_array_index(summary->sources, Candidate, i)); i++)
        try_source(&search, &g_array_index(summary->sources, Candidate, i), &targets);
    *best = search.best;
    return best->peer != NULL;
}
