#include "models/pd/schedulers/hot_solver.h"

#include "models/pd/core/region.h"
#include "models/pd/filter/region_filter.h"
#include "models/pd/filter/safeguard.h"
#include "models/pd/filter/store_filter.h"

enum { COOLING_PERIODS = 3, SWAP_RANK = 3 };

unsigned hot_target_state(const PdCluster *pd, NodeId id, HotType type)
{
    const Store *store = store_at(pd, id);
    bool leads = !(store->flags & (NO_LEADER_TARGET | STORE_RESERVED));
    bool takes = filter_peer_target(store, pd_now(pd)) && !(store->flags & STORE_RESERVED);
    if (type == WRITE_PEER)
        return !takes ? 0 : leads ? TAKES_LEAD | TAKES_PEER : TAKES_PEER;
    return !leads ? 0 : type == READ_LEADER && takes ? TAKES_LEAD | TAKES_PEER : TAKES_LEAD;
}

static bool is_eligible(const HotSolver *solver, const HotPeerStat *stat)
{
    const PdCluster *pd = solver->pd;
    bool in_place = solver->type == WRITE_PEER
                        ? region_peer_on(pd, stat->region, stat->store) && region_leader(pd, stat->region) != ID_NONE
                        : region_leader(pd, stat->region) == stat->store;
    if (!in_place || stat->leader_changed_ns > pd->last_tick_ns - COOLING_PERIODS * hot_cache_period_ns(pd, stat->flow))
        return false;
    for (uint32_t i = 0; i < solver->expected->len; i++)
        if (g_array_index(solver->expected, Expected, i).region == stat->region)
            return false;
    return true;
}

static bool may_go(const HotSolver *solver, const HotPeer *peer, NodeId target)
{
    const PdCluster *pd = solver->pd;
    const HotPeerStat *stat = hot_cache_entry(pd, peer->entry);
    const Peer *there = region_peer_on(pd, stat->region, target);
    bool moves_lead = region_leader(pd, stat->region) == stat->store;
    unsigned needed = (there ? 0 : TAKES_PEER) | (moves_lead ? TAKES_LEAD : 0);
    if ((there && solver->type == WRITE_PEER) || needed & ~hot_target_state(pd, target, solver->type) ||
        !is_eligible(solver, stat) || !filter_region_healthy(pd, stat->region, true))
        return false;
    if ((store_at(pd, stat->store)->flags ^ store_at(pd, target)->flags) & STORE_TIFLASH)
        return false;
    Fit fit;
    fit_region(pd, stat->region, &fit);
    if (!fit_is_replicated(&fit) || (moves_lead && !safeguard_rules_let_lead(fit.set, target)))
        return false;
    if (there)
        return !there->learner && !there->pending && safeguard_allows_transfer(&fit, target);
    Safeguard guard;
    safeguard_start(&fit, stat->store, &guard);
    return safeguard_allows(&guard, target);
}

static double moved_load(const Solution *solution, int dim)
{
    return solution->peer->loads[dim] - (solution->returned ? solution->returned->loads[dim] : 0);
}

void hot_solver_find_bands(const HotSolver *solver, const Solution *solution, bool sends_back, Bands *bands)
{
    for (int dim = 0; dim < 2; dim++)
        bands[dim] =
            hot_bands(&solver->scorings[dim], solution->source->levels[dim], solution->target->levels[dim], sends_back);
}

/* `back_bands` are for a dimension in which a swap brings back more than it sends. */
static void rank(const HotSolver *solver, Solution *solution, const Bands *bands, const Bands *back_bands)
{
    bool worth_moving = false;
    for (int dim = 0; dim < 2; dim++) {
        double load = moved_load(solution, dim);
        worth_moving |= load >= solver->scorings[dim].least_rate;
        solution->scores[dim] = hot_score(load < 0 ? &back_bands[dim] : &bands[dim], load);
    }
    int by_type = solver->type != WRITE_LEADER ? hot_rank(solution->scores[0], solution->scores[1])
                  : solution->scores[0] > 0    ? 3
                                               : -1;
    solution->rank = worth_moving ? by_type : -1;
}

static bool is_acceptable(const Solution *solution)
{
    const bool *uniform = solution->source->uniform;
    return solution->rank >= (solution->returned ? SWAP_RANK : 1) &&
           !(uniform[0] && (solution->rank == 2 || solution->rank == 3)) && !(uniform[1] && solution->rank == 1);
}

/* Above 0 if `a` is better in that dimension. */
static int compare_in(const HotSolver *solver, const Solution *a, const Solution *b, int dim)
{
    double step = solver->summary->dims[dim] == DIM_BYTE ? 100 : 10;
    int larger = ORDER_OF(floor(moved_load(a, dim) / step), floor(moved_load(b, dim) / step));
    if (solver->type == WRITE_LEADER)
        return -larger;
    return a->scores[dim] != b->scores[dim] ? ORDER_OF(a->scores[dim], b->scores[dim])
           : a->scores[dim] == 2            ? larger
                                            : -larger;
}

int hot_solver_compare_stores(const Solution *a, const Solution *b)
{
    int order = ORDER_OF(a->rank, b->rank);
    order = order ? order : ORDER_OF(b->returned != NULL, a->returned != NULL);
    order = order ? order : ORDER_OF(b->source->tier, a->source->tier);
    return order ? order : ORDER_OF(b->target->tier, a->target->tier);
}

static bool beats_best(const HotSolver *solver, const Solution *solution)
{
    if (!solver->best.peer)
        return true;
    int leading = solution->rank == 1;
    int order = hot_solver_compare_stores(solution, &solver->best);
    order = order ? order : compare_in(solver, solution, &solver->best, leading);
    return (order ? order : compare_in(solver, solution, &solver->best, !leading)) > 0;
}

bool hot_solver_seeks_swaps(const HotSolver *solver)
{
    return solver->may_swap && !(solver->best.peer && solver->best.rank >= SWAP_RANK && !solver->best.returned);
}

void hot_solver_try_swaps(HotSolver *solver, Solution solution, const Bands *bands, const GArray *peers)
{
    ShardId region = hot_cache_entry(solver->pd, solution.peer->entry)->region;
    Bands back_bands[2];
    hot_solver_find_bands(solver, &solution, true, back_bands);
    for (uint32_t i = 0; i < peers->len; i++) {
        solution.returned = &g_array_index(peers, HotPeer, i);
        rank(solver, &solution, bands, back_bands);
        if (is_acceptable(&solution) && beats_best(solver, &solution) &&
            hot_cache_entry(solver->pd, solution.returned->entry)->region != region &&
            may_go(solver, solution.peer, solution.target->store) &&
            may_go(solver, solution.returned, solution.source->store))
            solver->best = solution;
    }
}

bool hot_solver_try(HotSolver *solver, Solution solution, const Bands *bands)
{
    rank(solver, &solution, bands, bands);
    if (is_acceptable(&solution) && beats_best(solver, &solution) &&
        may_go(solver, solution.peer, solution.target->store))
        solver->best = solution;
    return (solution.rank == 0 || solution.rank == 2) && hot_solver_seeks_swaps(solver);
}

HotSolver hot_solver_start(const PdCluster *pd, HotType type, const Summary *summary, const GArray *expected,
                           bool may_swap)
{
    HotSolver solver = { .pd = pd, .type = type, .summary = summary, .expected = expected, .may_swap = may_swap };
    for (int dim = 0; dim < 2; dim++)
        solver.scorings[dim] =
            hot_scoring(dim == 0, pd->settings.hot.great_ratio, pd->settings.hot.least_rates[summary->dims[dim]]);
    return solver;
}

static void try_move(HotSolver *solver, const HotPeerList *lists, Solution solution, unsigned needed_state)
{
    NodeId target = solution.target->store;
    if (target == solution.source->store || !(hot_target_state(solver->pd, target, solver->type) & needed_state))
        return;
    Bands bands[2];
    hot_solver_find_bands(solver, &solution, false, bands);
    if (hot_solver_try(solver, solution, bands))
        hot_solver_try_swaps(solver, solution, bands, lists[target].peers);
}

/* Of equally good solutions the first stands. So transfers of the lead are tried before moves. */
void hot_solver_solve(HotSolver *solver, const HotPeerList *lists)
{
    const GArray *sources = solver->summary->sources;
    const GArray *targets = solver->summary->targets;
    for (uint32_t s = 0; s < sources->len; s++) {
        Solution solution = { .source = &g_array_index(sources, Candidate, s) };
        const HotPeerList *list = &lists[solution.source->store];
        for (uint32_t i = 0; i < list->followers->len; i++) {
            HotFollower follower = g_array_index(list->followers, HotFollower, i);
            solution.peer = &g_array_index(list->peers, HotPeer, follower.leader);
            for (uint32_t t = 0; t < targets->len; t++) {
                solution.target = &g_array_index(targets, Candidate, t);
                if (solution.target->store == follower.store)
                    try_move(solver, lists, solution, TAKES_LEAD);
            }
        }
        for (uint32_t t = 0; t < targets->len; t++) {
            solution.target = &g_array_index(targets, Candidate, t);
            for (uint32_t i = 0; i < list->peers->len; i++) {
                solution.peer = &g_array_index(list->peers, HotPeer, i);
                try_move(solver, lists, solution, TAKES_PEER);
            }
        }
    }
}
