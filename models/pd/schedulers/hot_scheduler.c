#include "models/pd/schedulers/hot_scheduler.h"

#include "models/cluster/actions.h"
#include "models/pd/core/counter_rng.h"
#include "models/pd/core/region.h"
#include "models/pd/operator/operator.h"

HotScheduler *hot_scheduler_new(void)
{
    HotScheduler *scheduler = g_new(HotScheduler, 1);
    *scheduler = (HotScheduler){ .loads = hot_loads_new(), .expected = g_array_new(FALSE, FALSE, sizeof(Expected)) };
    return scheduler;
}

void hot_scheduler_free(HotScheduler *scheduler)
{
    g_array_unref(scheduler->expected);
    hot_loads_free(scheduler->loads);
    g_free(scheduler);
}

void hot_scheduler_forget(HotScheduler *scheduler)
{
    hot_loads_forget_history(scheduler->loads);
    g_array_set_size(scheduler->expected, 0);
    memset(scheduler->may_swap, 0, sizeof scheduler->may_swap);
}

void hot_scheduler_take_reports(Scheduling *scheduling)
{
    PdCluster *pd = scheduling->pd;
    for (HotFlow flow = 0; flow < FLOWS; flow++) {
        for (NodeId store = 0; store < pd->stores->len; store++) {
            if (hot_cache_is_due(pd, flow))
                hot_cache_report(pd, store, flow);
            hot_loads_set_sums(scheduling->hot->loads, store, flow, hot_peer_sums(pd, store, flow));
        }
    }
    hot_loads_tick(scheduling->hot->loads, pd);
}

void hot_scheduler_operator_ended(Scheduling *scheduling, ShardId region, bool succeeded)
{
    PdCluster *pd = scheduling->pd;
    GArray *expected = scheduling->hot->expected;
    for (uint32_t i = 0; i < expected->len; i++) {
        Expected *move = &g_array_index(expected, Expected, i);
        if (move->region != region)
            continue;
        /* The load shows in the store's heartbeats, unless it has to be summed from the regions'. */
        bool by_regions = move->type == WRITE_LEADER ? pd->settings.hot.write_leader_priorities->first != DIM_QUERY
                                                     : store_at(pd, move->from)->flags & STORE_TIFLASH;
        move->counts = succeeded;
        move->end_ns =
            pd_now(pd) + pd->settings.hot.zombie_rounds * hot_cache_period_ns(pd, by_regions ? WRITES : READS);
    }
}

bool hot_scheduler_expire(Scheduling *scheduling)
{
    GArray *expected = scheduling->hot->expected;
    uint32_t before = expected->len;
    for (uint32_t i = before; i-- > 0;)
        if (g_array_index(expected, Expected, i).end_ns <= pd_now(scheduling->pd))
            g_array_remove_index(expected, i);
    return expected->len < before;
}

/* PD books the peer that comes back in a swap as if it too went from the source to the target. */
static Expected expect_move(const PdCluster *pd, HotType type, const HotPeerStat *stat, const Solution *solution)
{
    Expected move = {
        stat->region, solution->source->store, solution->target->store, type, { { 0 } }, true, SIM_NEVER
    };
    for (HotFlow flow = 0; flow < FLOWS; flow++) {
        const HotPeerStat *of_flow = hot_cache_find(pd, stat->region, flow, stat->store);
        if (of_flow && of_flow->tracked)
            memcpy(move.loads[flow], of_flow->loads, sizeof of_flow->loads);
    }
    return move;
}

static void start_move(Scheduling *scheduling, HotType type, const HotPeer *peer, const Solution *solution,
                       const char *reason)
{
    PdCluster *pd = scheduling->pd;
    const HotPeerStat *stat = hot_cache_entry(pd, peer->entry);
    Expected move = expect_move(pd, type, stat, solution);
    NodeId from = stat->store;
    NodeId to = from == move.from ? move.to : move.from;
    OperatorBuilder builder;
    builder_start(&builder, move.region, KIND_HOT, PRIORITY_HIGH);
    /* A leader that is moved for its writes takes the lead along too (createOperator). */
    NodeId successor = region_leader(pd, move.region) == from ? to : ID_NONE;
    bool made = region_peer_on(pd, move.region, to) ? builder_transfer(pd, &builder, to)
                                                    : builder_move(pd, &builder, from, to, successor);
    /* One that is refused still blocks its region for a while. */
    bool started = made && operator_submit(pd, &builder, reason);
    g_array_append_val(scheduling->hot->expected, move);
    if (!started || region_at(pd, move.region)->op == ID_NONE)
        hot_scheduler_operator_ended(scheduling, move.region, false);
}

static void carry_out(Scheduling *scheduling, HotType type, const Summary *summary, const Solution *solution)
{
    PdCluster *pd = scheduling->pd;
    static const char *const type_names[] = { "write-peer", "write-leader", "read-leader" };
    static const char *const units[] = { "bytes/s", "keys/s", "queries/s", "% CPU" };
    const char *reason = log_reason(
        pd->cluster, "hot-region (%s%s): %.0f %s from a store at %.0f to one at %.0f, with the mean at %.0f; rank %d",
        type_names[type], solution->returned ? ", a swap" : "", solution->peer->loads[0], units[summary->dims[0]],
        solution->source->levels[0].low, solution->target->levels[0].high, solution->source->mean, solution->rank);
    start_move(scheduling, type, solution->peer, solution, reason);
    if (solution->returned)
        start_move(scheduling, type, solution->returned, solution, reason);
}

bool hot_scheduler_conclude(Scheduling *scheduling, const HotSolver *solver)
{
    const Solution *best = &solver->best;
    scheduling->hot->may_swap[solver->type] = !best->peer || best->rank == 2 || best->returned;
    if (best->peer)
        carry_out(scheduling, solver->type, solver->summary, best);
    return best->peer != NULL;
}

/* Either of the two read types leads to a search for the leaders. */
HotType hot_scheduler_pick_type(const PdCluster *pd, uint32_t round)
{
    CounterRng rng = counter_rng_now(pd, FOR_HOT, round);
    uint32_t pick = counter_rng_below(&rng, HOT_TYPES + 1);
    return (HotType)MIN(pick, READ_LEADER);
}

bool hot_scheduler_is_forbidden(const PdCluster *pd, HotType type)
{
    return pd->settings.hot.forbidden == (hot_type_flow(type) == READS ? FORBID_READ : FORBID_WRITE);
}

Round hot_scheduler_schedule(Scheduling *scheduling, uint32_t round)
{
    const PdCluster *pd = scheduling->pd;
    const HotScheduler *hot = scheduling->hot;
    hot_scheduler_expire(scheduling);
    HotType type = hot_scheduler_pick_type(pd, round);
    if (hot_cache_is_empty(pd) || hot_scheduler_is_forbidden(pd, type))
        return ROUND_NOTHING;

    g_auto(Summary) summary = { 0 };
    hot_loads_sum_up(hot->loads, pd, type, hot->expected, &summary);
    g_autofree HotPeerList *lists = g_new0(HotPeerList, pd->stores->len);
    for (NodeId store = 0; store < pd->stores->len; store++)
        hot_peers_list(&lists[store], pd, store, type, summary.dims);
    HotSolver solver = hot_solver_start(pd, type, &summary, hot->expected, hot->may_swap[type]);
    hot_solver_solve(&solver, lists);
    bool found = hot_scheduler_conclude(scheduling, &solver);
    for (NodeId store = 0; store < pd->stores->len; store++)
        hot_peers_clear(&lists[store]);
    return found ? ROUND_FOUND : ROUND_MISSED;
}
