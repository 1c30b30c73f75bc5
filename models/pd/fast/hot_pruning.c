#include "models/pd/fast/hot_pruning.h"

typedef struct {
    HotReports *reports;
    const ZoneFilter *zones;
    GPtrArray *for_peers;            /* Candidate */
    const Candidate **for_leads;     /* by store; NULL if there is none at all */
    double lowest_high, highest_low; /* of their levels in the first dimension */
} Targets;

/* No acceptable solution has a peer of this source with less in the first dimension. Where the second is even or does
 * not count, the first has to gain, which takes the least rate. A swap with a heavier target may gain by what it
 * brings back. */
static double least_useful_load(const HotSolver *solver, const Candidate *source, const Targets *targets)
{
    bool first_must_gain = solver->type == WRITE_LEADER || source->uniform[1];
    return first_must_gain && source->levels[0].high >= targets->highest_low ? solver->scorings[0].least_rate : 0;
}

/* Whether any peer could make this pair of stores the best. It spares most pairs the look at their peers. */
static bool is_promising(const HotSolver *solver, const Candidate *source, const Candidate *target)
{
    int hopes[2];
    for (int dim = 0; dim < 2; dim++)
        hopes[dim] = hot_can_improve(&solver->scorings[dim], source->levels[dim], target->levels[dim]);
    Solution most = { .rank = solver->type == WRITE_LEADER ? hot_rank(hopes[0], 0) : hot_rank(hopes[0], hopes[1]),
                      .source = source,
                      .target = target };
    /* Where the first dimension is even, only a move that helps the second is made. */
    if (most.rank < 1 || source->store == target->store || (source->uniform[0] && !hopes[1]))
        return false;
    return hot_solver_seeks_swaps(solver) || !solver->best.peer || hot_solver_compare_stores(&most, &solver->best) >= 0;
}

static void try_peer(HotSolver *solver, const Targets *targets, Solution solution, const Bands *bands)
{
    if (hot_solver_try(solver, solution, bands))
        hot_solver_try_swaps(solver, solution, bands,
                             hot_reports_peers(targets->reports, solver, solution.target->store)->peers);
}

static void try_followers(HotSolver *solver, const Candidate *source, const Targets *targets, const HotPeerList *list)
{
    double least_load = least_useful_load(solver, source, targets);
    for (uint32_t i = 0; i < list->followers->len; i++) {
        HotFollower follower = g_array_index(list->followers, HotFollower, i);
        const Candidate *target = targets->for_leads[follower.store];
        const HotPeer *peer = &g_array_index(list->peers, HotPeer, follower.leader);
        if (peer->loads[0] < least_load || !target || !is_promising(solver, source, target))
            continue;
        Solution solution = { .source = source, .target = target, .peer = peer };
        Bands bands[2];
        hot_solver_find_bands(solver, &solution, false, bands);
        try_peer(solver, targets, solution, bands);
    }
}

static void try_pair(HotSolver *solver, const Candidate *source, const Targets *targets, const Candidate *target,
                     const GArray *peers)
{
    Solution solution = { .source = source, .target = target };
    Bands bands[2];
    hot_solver_find_bands(solver, &solution, false, bands);
    /* Where the second dimension is even, a peer that helps only there is neither moved nor swapped. */
    bool second_suffices = !source->uniform[1];
    for (uint32_t i = 0; i < peers->len; i++) {
        solution.peer = &g_array_index(peers, HotPeer, i);
        int first = hot_score(&bands[0], solution.peer->loads[0]);
        if (first > 0 || ((first < 0 || second_suffices) && hot_score(&bands[1], solution.peer->loads[1]) > 0))
            try_peer(solver, targets, solution, bands);
    }
}

static bool may_pass_a_lead(const HotSolver *solver, const Candidate *source, const Targets *targets)
{
    const GArray *all = solver->summary->targets;
    for (uint32_t i = 0; targets->for_leads && i < all->len; i++) {
        const Candidate *target = &g_array_index(all, Candidate, i);
        if (targets->for_leads[target->store] && is_promising(solver, source, target))
            return true;
    }
    return false;
}

/* The source's peers are listed only once there is a target for them. */
static void try_source(HotSolver *solver, const Candidate *source, const Targets *targets)
{
    /* No move gains that carries more than the gap between its stores. */
    double least_load = least_useful_load(solver, source, targets);
    if (least_load > 0 && source->levels[0].low - targets->lowest_high < least_load)
        return;
    if (may_pass_a_lead(solver, source, targets))
        try_followers(solver, source, targets, hot_reports_peers(targets->reports, solver, source->store));
    for (uint32_t k = 0; k < targets->for_peers->len; k++) {
        const Candidate *target = targets->for_peers->pdata[k];
        if (!zone_filter_separates(targets->zones, solver->pd, source->store, target->store) &&
            is_promising(solver, source, target))
            try_pair(solver, source, targets, target,
                     hot_reports_peers(targets->reports, solver, source->store)->peers);
    }
}

/* Whether the best move so far is one that nothing from this source, or from those after it, can beat. */
static bool is_decided(const HotSolver *solver, const Candidate *source)
{
    const Solution *best = &solver->best;
    return best->peer && !best->returned && best->rank == (solver->type == WRITE_LEADER ? 3 : 4) &&
           best->source->tier < source->tier;
}

void hot_pruning_solve(HotSolver *solver, HotReports *reports, const ZoneFilter *zones, const uint8_t *openings)
{
    const Summary *summary = solver->summary;
    g_autoptr(GPtrArray) for_peers = g_ptr_array_new();
    g_autofree const Candidate **for_leads = g_new0(const Candidate *, solver->pd->stores->len);
    Targets targets = { reports, zones, for_peers, NULL, INFINITY, -INFINITY };
    for (uint32_t i = 0; i < summary->targets->len; i++) {
        Candidate *target = &g_array_index(summary->targets, Candidate, i);
        targets.lowest_high = MIN(targets.lowest_high, target->levels[0].high);
        targets.highest_low = MAX(targets.highest_low, target->levels[0].low);
        if (openings[i] & TAKES_PEER)
            g_ptr_array_add(for_peers, target);
        if (openings[i] & TAKES_LEAD) {
            for_leads[target->store] = target;
            targets.for_leads = for_leads;
        }
    }
    for (uint32_t i = 0;
         i < summary->sources->len && !is_decided(solver, &g_array_index(summary->sources, Candidate, i)); i++)
        try_source(solver, &g_array_index(summary->sources, Candidate, i), &targets);
}
