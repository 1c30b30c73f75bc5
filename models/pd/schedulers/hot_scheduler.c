#include "models/pd/schedulers/hot_scheduler.h"

#include "models/cluster/probes/recorder.h"
#include "models/pd/core/counter_rng.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/operator/operator.h"
#include "models/pd/schedulers/hot_solver.h"

typedef struct {
    Summary summary;
    bool is_current;
    bool may_swap;
    GByteArray *tried; /* by target, then source: the states in which a search of the current summary has failed */
    bool failed, failed_with_swaps;
    bool sources_steady; /* they had the same states in all those searches */
    GArray *peer_lists;
} TypeState;

struct HotScheduler {
    HotLoads *loads;
    GArray *expected;
    TypeState types[HOT_TYPES];
};

HotScheduler *hot_scheduler_new(void)
{
    HotScheduler *scheduler = g_new0(HotScheduler, 1);
    scheduler->loads = hot_loads_new();
    scheduler->expected = g_array_new(FALSE, FALSE, sizeof(Expected));
    for (HotType type = 0; type < HOT_TYPES; type++) {
        scheduler->types[type].summary.sources = g_array_new(FALSE, FALSE, sizeof(Candidate));
        scheduler->types[type].summary.targets = g_array_new(FALSE, FALSE, sizeof(Candidate));
        scheduler->types[type].tried = g_byte_array_new();
        scheduler->types[type].peer_lists = hot_peer_lists_new();
    }
    return scheduler;
}

void hot_scheduler_free(HotScheduler *scheduler)
{
    for (HotType type = 0; type < HOT_TYPES; type++) {
        g_array_unref(scheduler->types[type].summary.sources);
        g_array_unref(scheduler->types[type].summary.targets);
        g_byte_array_unref(scheduler->types[type].tried);
        g_array_unref(scheduler->types[type].peer_lists);
    }
    g_array_unref(scheduler->expected);
    hot_loads_free(scheduler->loads);
    g_free(scheduler);
}

void hot_scheduler_forget_results(Pd *pd)
{
    for (HotType type = 0; type < HOT_TYPES; type++)
        pd->hot_scheduler->types[type].is_current = false;
}

void hot_scheduler_store_changed(Pd *pd, unsigned flags)
{
    /* These decide which stores' loads are compared. */
    if (flags & (STORE_ABSENT | STORE_UNHEALTHY | STORE_EVICTED))
        hot_scheduler_forget_results(pd);
}

void hot_scheduler_tick(Pd *pd)
{
    /* Peers cool off after a change of leader, which only a recent change of some kind can have been. */
    if (hot_loads_tick(pd->hot_scheduler->loads, pd) ||
        pd_now(pd) - pd->last_change_ns <= 4 * pd->settings.region_heartbeat_ns)
        hot_scheduler_forget_results(pd);
}

void hot_scheduler_operator_ended(Pd *pd, ShardId region, bool succeeded)
{
    GArray *expected = pd->hot_scheduler->expected;
    for (uint32_t i = 0; i < expected->len; i++) {
        Expected *move = &g_array_index(expected, Expected, i);
        if (move->region != region)
            continue;
        /* The load shows in the store's heartbeats, unless it has to be summed from the regions'. */
        bool by_regions = move->type == WRITE_LEADER && pd->settings.hot.write_leader_priorities->first != DIM_QUERY;
        move->counts = succeeded;
        move->end_ns =
            pd_now(pd) + pd->settings.hot.zombie_rounds * hot_cache_period_ns(pd, by_regions ? WRITES : READS);
    }
    hot_scheduler_forget_results(pd);
}

static void expire_moves(Pd *pd)
{
    GArray *expected = pd->hot_scheduler->expected;
    for (uint32_t i = expected->len; i-- > 0;) {
        if (g_array_index(expected, Expected, i).end_ns > pd_now(pd))
            continue;
        g_array_remove_index(expected, i);
        hot_scheduler_forget_results(pd);
    }
}

static void start_move(Pd *pd, HotType type, const HotPeer *peer, NodeId to, const char *reason)
{
    const HotPeerStat *stat = hot_cache_entry(pd, peer->entry);
    Expected move = { stat->region, stat->store, to, type, { 0 }, true, SIM_NEVER };
    memcpy(move.loads, stat->loads, sizeof move.loads);
    OperatorBuilder builder;
    builder_start(&builder, move.region, KIND_HOT, PRIORITY_HIGH);
    bool made = region_peer_on(pd, move.region, to)
                    ? builder_transfer(pd, &builder, to)
                    : builder_move(pd, &builder, move.from, to, type == READ_LEADER ? to : ID_NONE);
    /* One that is refused still blocks its region for a while. */
    bool started = made && operator_submit(pd, &builder, reason);
    g_array_append_val(pd->hot_scheduler->expected, move);
    if (!started || region_at(pd, move.region)->op == ID_NONE)
        hot_scheduler_operator_ended(pd, move.region, false);
}

static void carry_out(Pd *pd, HotType type, const Summary *summary, const Solution *solution)
{
    static const char *const type_names[] = { "write-peer", "write-leader", "read-leader" };
    static const char *const units[] = { "bytes/s", "keys/s", "queries/s", "% CPU" };
    const char *reason = recorder_reason(
        pd->cluster, "hot-region (%s%s): %.0f %s from a store at %.0f to one at %.0f, with the mean at %.0f; rank %d",
        type_names[type], solution->returned ? ", a swap" : "", solution->peer->loads[0], units[summary->dims[0]],
        solution->source->levels[0].low, solution->target->levels[0].high, summary->means[0], solution->rank);
    start_move(pd, type, solution->peer, solution->target->store, reason);
    if (solution->returned)
        start_move(pd, type, solution->returned, solution->source->store, reason);
    hot_scheduler_forget_results(pd);
}

/* A source's state counts too, as a swap sends a peer back to it. */
static unsigned state_of(const Pd *pd, HotType type, uint32_t position)
{
    const Summary *summary = &pd->hot_scheduler->types[type].summary;
    bool is_target = position < summary->targets->len;
    const GArray *list = is_target ? summary->targets : summary->sources;
    return hot_target_state(
        pd, g_array_index(list, Candidate, is_target ? position : position - summary->targets->len).store, type);
}

static void refresh(Pd *pd, HotType type)
{
    TypeState *state = &pd->hot_scheduler->types[type];
    if (state->is_current && !pd->profile->never_rests)
        return;
    hot_loads_sum_up(pd->hot_scheduler->loads, pd, type, pd->hot_scheduler->expected, &state->summary);
    g_byte_array_set_size(state->tried, state->summary.targets->len + state->summary.sources->len);
    state->is_current = true;
    state->failed = false;
}

/* False if a search like this one has failed already, with no fewer targets open. */
static bool is_worth_searching(Pd *pd, HotType type)
{
    const HotSettings *settings = &pd->settings.hot;
    TypeState *state = &pd->hot_scheduler->types[type];
    if (settings->forbidden == (hot_type_flow(type) == READS ? FORBID_READ : FORBID_WRITE))
        return false;
    refresh(pd, type);
    /* A search that finds nothing still counts once: it switches swaps on. */
    if (state->may_swap && (state->summary.sources->len == 0 || state->summary.targets->len == 0))
        return false;
    bool news = !state->failed || state->may_swap != state->failed_with_swaps;
    for (uint32_t i = 0; !news && i < state->tried->len; i++)
        news = state_of(pd, type, i) & ~(unsigned)state->tried->data[i];
    return news;
}

/* What has failed is not tried again: mostly, a search is repeated only because some target has a token now. */
static uint8_t *take_openings(const Pd *pd, HotType type)
{
    TypeState *state = &pd->hot_scheduler->types[type];
    bool repeats = state->failed && state->may_swap == state->failed_with_swaps;
    uint8_t *openings = g_new0(uint8_t, state->tried->len + 1);
    state->sources_steady |= !repeats;
    /* The sources come last. */
    for (uint32_t i = state->tried->len; i-- > 0;) {
        unsigned now = state_of(pd, type, i);
        unsigned tried = repeats ? state->tried->data[i] : 0U;
        state->sources_steady &= !repeats || i < state->summary.targets->len || now == tried;
        openings[i] = (uint8_t)(state->sources_steady ? now & ~tried : now);
        state->tried->data[i] = (uint8_t)(now | tried);
    }
    return openings;
}

static bool search(Pd *pd, HotType type)
{
    TypeState *state = &pd->hot_scheduler->types[type];
    g_autofree uint8_t *openings = take_openings(pd, type);
    HotQuery query = {
        type, &state->summary, pd->hot_scheduler->expected, state->peer_lists, openings, state->may_swap
    };
    Solution solution;
    bool found = hot_search(pd, &query, &solution);
    state->failed = !found;
    state->failed_with_swaps = state->may_swap;
    state->may_swap = !found || solution.rank == 2 || solution.returned;
    if (found)
        carry_out(pd, type, &state->summary, &solution);
    return found;
}

Round hot_scheduler_round(Pd *pd, uint32_t round)
{
    expire_moves(pd);
    if (hot_cache_is_empty(pd))
        return ROUND_NOTHING;
    /* Either of the two read types leads to a search for the leaders. */
    CounterRng rng = counter_rng_now(pd, FOR_HOT, round);
    uint32_t pick = counter_rng_below(&rng, HOT_TYPES + 1);
    HotType picked = (HotType)MIN(pick, READ_LEADER);
    if (is_worth_searching(pd, picked) && search(pd, picked))
        return ROUND_FOUND;
    for (HotType type = 0; type < HOT_TYPES; type++)
        if (pd->profile->never_rests || is_worth_searching(pd, type))
            return ROUND_MISSED;
    bool waits = pd->hot_scheduler->expected->len > 0;
    for (NodeId store = 0; !waits && store < pd->stores->len; store++)
        waits = !store_has_token(store_at(pd, store), ADD_PEER, pd_now(pd));
    return waits ? ROUND_HELD : ROUND_NOTHING;
}
