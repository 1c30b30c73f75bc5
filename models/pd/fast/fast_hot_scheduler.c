#include "models/pd/fast/fast_hot_scheduler.h"

#include "models/pd/core/store.h"
#include "models/pd/fast/hot_pruning.h"
#include "models/pd/schedulers/hot_scheduler.h"

typedef struct {
    Summary summary;
    bool is_current;
    GByteArray *tried; /* by target, then source: the states in which a search of the current summary has failed */
    bool failed, failed_with_swaps;
    bool sources_steady; /* they had the same states in all those searches */
} TypeState;

struct HotSearch {
    Scheduling *scheduling;
    HotReports *reports;
    const ZoneFilter *zones;
    TypeState types[HOT_TYPES];
};

HotSearch *hot_search_new(Scheduling *scheduling, HotReports *reports, const ZoneFilter *zones)
{
    HotSearch *search = g_new(HotSearch, 1);
    *search = (HotSearch){ .scheduling = scheduling, .reports = reports, .zones = zones };
    for (HotType type = 0; type < HOT_TYPES; type++)
        search->types[type].tried = g_byte_array_new();
    return search;
}

void hot_search_free(HotSearch *search)
{
    for (HotType type = 0; type < HOT_TYPES; type++) {
        hot_summary_clear(&search->types[type].summary);
        g_byte_array_unref(search->types[type].tried);
    }
    g_free(search);
}

void hot_search_forget(HotSearch *search)
{
    for (HotType type = 0; type < HOT_TYPES; type++)
        search->types[type].is_current = false;
}

/* A source's state counts too, as a swap sends a peer back to it. */
static unsigned state_of(const HotSearch *search, HotType type, uint32_t position)
{
    const Summary *summary = &search->types[type].summary;
    const Candidate *candidate = position < summary->targets->len
                                     ? &g_array_index(summary->targets, Candidate, position)
                                     : &g_array_index(summary->sources, Candidate, position - summary->targets->len);
    return hot_target_state(search->scheduling->pd, candidate->store, type);
}

/* False if a search like this one has failed already, with no fewer targets open. */
static bool is_worth_searching(HotSearch *search, HotType type)
{
    const HotScheduler *hot = search->scheduling->hot;
    TypeState *state = &search->types[type];
    if (hot_scheduler_is_forbidden(search->scheduling->pd, type))
        return false;
    if (!state->is_current) {
        hot_loads_sum_up(hot->loads, search->scheduling->pd, type, hot->expected, &state->summary);
        g_byte_array_set_size(state->tried, state->summary.targets->len + state->summary.sources->len);
        state->is_current = true;
        state->failed = false;
    }
    /* A search that finds nothing still counts once: it switches swaps on. */
    if (hot->may_swap[type] && (state->summary.sources->len == 0 || state->summary.targets->len == 0))
        return false;
    bool news = !state->failed || hot->may_swap[type] != state->failed_with_swaps;
    for (uint32_t i = 0; !news && i < state->tried->len; i++)
        news = state_of(search, type, i) & ~(unsigned)state->tried->data[i];
    return news;
}

/* What has failed is not tried again: mostly, a search is repeated only because some target has a token now. */
static uint8_t *take_openings(HotSearch *search, HotType type)
{
    TypeState *state = &search->types[type];
    bool repeats = state->failed && search->scheduling->hot->may_swap[type] == state->failed_with_swaps;
    uint8_t *openings = g_new0(uint8_t, state->tried->len + 1);
    state->sources_steady |= !repeats;
    /* The sources come last. */
    for (uint32_t i = state->tried->len; i-- > 0;) {
        unsigned now = state_of(search, type, i);
        unsigned tried = repeats ? state->tried->data[i] : 0U;
        state->sources_steady &= !repeats || i < state->summary.targets->len || now == tried;
        unsigned opened = state->sources_steady ? now & ~tried : now;
        /* For writes, a target that may lead again is open to more peers, and to no transfer. */
        openings[i] = (uint8_t)(type == WRITE_PEER && opened ? TAKES_PEER : opened);
        state->tried->data[i] = (uint8_t)(now | tried);
    }
    return openings;
}

/* A move is booked with its loads of both flows, and the search has read only one. */
static void release_chosen(HotSearch *search, const HotPeer *peer)
{
    if (peer)
        hot_reports_release_region(search->reports, hot_cache_entry(search->scheduling->pd, peer->entry)->region);
}

static bool solve(HotSearch *search, HotType type)
{
    const HotScheduler *hot = search->scheduling->hot;
    TypeState *state = &search->types[type];
    g_autofree uint8_t *openings = take_openings(search, type);
    HotSolver solver =
        hot_solver_start(search->scheduling->pd, type, &state->summary, hot->expected, hot->may_swap[type]);
    hot_pruning_solve(&solver, search->reports, search->zones, openings);
    release_chosen(search, solver.best.peer);
    release_chosen(search, solver.best.returned);
    state->failed_with_swaps = solver.may_swap;
    state->failed = !hot_scheduler_conclude(search->scheduling, &solver);
    return !state->failed;
}

Round hot_search_round(HotSearch *search, uint32_t round)
{
    const PdCluster *pd = search->scheduling->pd;
    if (hot_scheduler_expire(search->scheduling))
        hot_search_forget(search);
    if (hot_cache_is_empty(pd))
        return ROUND_NOTHING;
    HotType picked = hot_scheduler_pick_type(pd, round);
    if (is_worth_searching(search, picked) && solve(search, picked)) {
        hot_search_forget(search);
        return ROUND_FOUND;
    }
    for (HotType type = 0; type < HOT_TYPES; type++)
        if (is_worth_searching(search, type))
            return ROUND_MISSED;
    bool waits = search->scheduling->hot->expected->len > 0;
    for (NodeId store = 0; !waits && store < pd->stores->len; store++)
        waits = !store_has_token(store_at(pd, store), ADD_PEER, pd_now(pd));
    return waits ? ROUND_HELD : ROUND_NOTHING;
}
