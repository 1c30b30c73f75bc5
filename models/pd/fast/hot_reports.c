#include "models/pd/fast/hot_reports.h"

typedef struct {
    bool restless, loads_changed, is_summed;
    unsigned listed; /* a bit for each HotType whose list is current */
    HotPeerList lists[HOT_TYPES];
} StoreReports;

static void clear_reports(void *item)
{
    for (HotType type = 0; type < HOT_TYPES; type++)
        hot_peers_clear(&((StoreReports *)item)->lists[type]);
}

GArray *hot_reports_new(void)
{
    GArray *reports = g_array_new(FALSE, TRUE, sizeof(StoreReports));
    g_array_set_clear_func(reports, clear_reports);
    return reports;
}

static StoreReports *reports_of(GArray *reports, NodeId store, HotFlow flow)
{
    return &g_array_index(reports, StoreReports, hot_cache_list_id(store, flow));
}

void hot_reports_note_entry(GArray *reports, uint32_t list, unsigned how)
{
    StoreReports *own = &g_array_index(reports, StoreReports, list);
    own->restless = true;
    own->loads_changed |= (how & HOT_TRACKED) != 0;
    own->is_summed = false;
    own->listed = 0;
}

void hot_reports_note_region(GArray *reports, const PdCluster *pd, ShardId region)
{
    for (uint32_t id = hot_cache_first(pd, region); id != ID_NONE; id = hot_cache_entry(pd, id)->next)
        reports_of(reports, hot_cache_entry(pd, id)->store, hot_cache_entry(pd, id)->flow)->listed = 0;
}

void hot_reports_stir(GArray *reports, const PdCluster *pd)
{
    g_array_set_size(reports, pd->stores->len * FLOWS);
    for (uint32_t list = 0; list < reports->len; list++)
        hot_reports_note_entry(reports, list, 0);
}

static bool report(StoreReports *own, PdCluster *pd, NodeId store, HotFlow flow)
{
    bool changed = hot_cache_report(pd, store, flow, &own->loads_changed);
    if (own->loads_changed)
        changed |= hot_cache_update_thresholds(pd, store, flow);
    own->loads_changed = false;
    own->restless = changed;
    own->is_summed &= !changed;
    own->listed = 0;
    return changed;
}

bool hot_reports_take(GArray *reports, Scheduling *scheduling, bool *news)
{
    PdCluster *pd = scheduling->pd;
    bool restless = false;
    for (HotFlow flow = 0; flow < FLOWS; flow++) {
        bool is_due = hot_cache_is_due(pd, flow);
        for (NodeId store = 0; store < pd->stores->len; store++) {
            StoreReports *own = reports_of(reports, store, flow);
            if (is_due && own->restless)
                *news |= report(own, pd, store, flow);
            if (!own->is_summed)
                hot_loads_sum_peers(scheduling->hot->loads, pd, store, flow);
            own->is_summed = true;
            restless |= own->restless;
        }
    }
    *news |= hot_loads_tick(scheduling->hot->loads, pd);
    return restless;
}

const HotPeerList *hot_reports_peers(GArray *reports, const HotSolver *solver, NodeId store)
{
    StoreReports *own = reports_of(reports, store, hot_type_flow(solver->type));
    if (!(own->listed >> solver->type & 1))
        hot_peers_list(&own->lists[solver->type], solver->pd, store, solver->type, solver->summary->dims);
    own->listed |= 1U << solver->type;
    return &own->lists[solver->type];
}
