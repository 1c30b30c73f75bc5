#include "models/pd/fast/hot/hot_reports.h"

#include "models/pd/core/region.h"
#include "models/pd/fast/hot/hot_rows.h"

/* Once one region in this many has a new load, it is cheaper to look at every store than to find the right ones. */
enum { WIDE_CHANGE = 8 };
/* Beside a bit for each HotFlow of which the region has entries: its entries are those of its peers and leader. */
enum { IS_FOLLOWED = 1 << FLOWS };

typedef struct {
    HotRows rows;
    bool restless;
    unsigned listed; /* a bit for each HotType whose list is current */
    HotPeerList lists[HOT_TYPES];
} StoreReports;

struct HotReports {
    Scheduling *scheduling;
    HotRates rates;
    GArray *stores;  /* StoreReports, by hot_cache_list_id */
    GArray *regions; /* uint8_t: the bits above */
    bool changed_widely[FLOWS];
};

static void clear_store(void *item)
{
    StoreReports *own = item;
    hot_rows_clear(&own->rows);
    for (HotType type = 0; type < HOT_TYPES; type++)
        hot_peers_clear(&own->lists[type]);
}

HotReports *hot_reports_new(Scheduling *scheduling)
{
    HotReports *reports = g_new(HotReports, 1);
    *reports = (HotReports){ .scheduling = scheduling,
                             .rates = { scheduling->pd, g_array_new(FALSE, TRUE, sizeof(FollowedLoad)),
                                        g_array_new(FALSE, TRUE, sizeof(double)) },
                             .stores = g_array_new(FALSE, FALSE, sizeof(StoreReports)),
                             .regions = g_array_new(FALSE, TRUE, sizeof(uint8_t)) };
    g_array_set_clear_func(reports->stores, clear_store);
    return reports;
}

void hot_reports_free(HotReports *reports)
{
    g_array_unref(reports->rates.loads);
    g_array_unref(reports->rates.request_bytes);
    g_array_unref(reports->stores);
    g_array_unref(reports->regions);
    g_free(reports);
}

static StoreReports *reports_of(const HotReports *reports, NodeId store, HotFlow flow)
{
    return &g_array_index(reports->stores, StoreReports, hot_cache_list_id(store, flow));
}

static void stir(StoreReports *own)
{
    own->restless = own->rows.needs_review = true;
    own->rows.is_summed = false;
    own->listed = 0;
}

void hot_reports_note_entry(HotReports *reports, uint32_t entry, unsigned how)
{
    const HotPeerStat *stat = hot_cache_entry(reports->rates.pd, entry);
    StoreReports *own = reports_of(reports, stat->store, stat->flow);
    hot_rows_note_entry(&own->rows, stat, how);
    own->restless = true;
    own->listed = 0;
    if (how & HOT_REMOVED)
        g_array_index(reports->regions, uint8_t, stat->region) = 0;
}

#define EACH_ENTRY(pd, region, name)                                                                                   \
    for (const HotPeerStat *(name) = entry_or_null(pd, hot_cache_first(pd, region)); (name);                           \
         (name) = entry_or_null(pd, (name)->next))

static const HotPeerStat *entry_or_null(const PdCluster *pd, uint32_t id)
{
    return id == ID_NONE ? NULL : hot_cache_entry(pd, id);
}

void hot_reports_note_region(HotReports *reports, ShardId region)
{
    const PdCluster *pd = reports->rates.pd;
    if (region >= reports->regions->len)
        return;
    g_array_index(reports->regions, uint8_t, region) = 0;
    if (region_is_hot(pd, region))
        EACH_ENTRY(pd, region, stat)
            reports_of(reports, stat->store, stat->flow)->listed = 0;
}

void hot_reports_release(HotReports *reports)
{
    for (uint32_t list = 0; list < reports->stores->len; list++) {
        HotRows *rows = &g_array_index(reports->stores, StoreReports, list).rows;
        for (uint32_t position = 0; position < rows->rows->len; position++)
            hot_rows_release(rows, position);
    }
}

void hot_reports_stir(HotReports *reports)
{
    for (uint32_t list = reports->stores->len; list < reports->rates.pd->stores->len * FLOWS; list++) {
        StoreReports own = { .rows = hot_rows_new(&reports->rates, list / FLOWS, list % FLOWS) };
        g_array_append_val(reports->stores, own);
    }
    for (uint32_t list = 0; list < reports->stores->len; list++)
        stir(&g_array_index(reports->stores, StoreReports, list));
}

static void follow_by_rule(HotReports *reports, ShardId region)
{
    PdCluster *pd = reports->rates.pd;
    EACH_ENTRY(pd, region, stat)
        hot_rows_release(&reports_of(reports, stat->store, stat->flow)->rows, stat->position);
    hot_cache_follow(pd, region);
    unsigned bits = IS_FOLLOWED;
    EACH_ENTRY(pd, region, stat) {
        if (reports->rates.loads->len <= region)
            g_array_set_size(reports->rates.loads, pd->regions->len);
        g_array_index(reports->rates.loads, FollowedLoad, region).bytes_s[stat->flow] = stat->followed_bytes_s;
        bits |= 1U << stat->flow;
    }
    g_array_index(reports->regions, uint8_t, region) = (uint8_t)bits;
}

static void set_load(HotReports *reports, ShardId region, HotFlow flow, double bytes_s)
{
    const PdCluster *pd = reports->rates.pd;
    double *followed = &g_array_index(reports->rates.loads, FollowedLoad, region).bytes_s[flow];
    if (*followed == bytes_s)
        return;
    *followed = bytes_s;
    if ((int64_t)pd->changed_loads->len * WIDE_CHANGE >= pd->region_count) {
        reports->changed_widely[flow] = true;
        return;
    }
    EACH_ENTRY(pd, region, stat)
        if (stat->flow == flow)
            stir(reports_of(reports, stat->store, flow));
}

void hot_reports_follow_load(HotReports *reports, ShardId region)
{
    const PdCluster *pd = reports->rates.pd;
    if (reports->regions->len <= region)
        g_array_set_size(reports->regions, pd->regions->len);
    unsigned bits = g_array_index(reports->regions, uint8_t, region);
    const Shard *shard = cluster_shard(pd->cluster, region);
    Load load = shard_load(shard);
    const double bytes_s[FLOWS] = { [READS] = load.read_bytes_s, [WRITES] = load.write_bytes_s };
    bool keeps_entries = bits & IS_FOLLOWED;
    for (HotFlow flow = 0; keeps_entries && flow < FLOWS; flow++)
        keeps_entries = bits >> flow & 1 ||
                        !hot_cache_reaches(pd, bytes_s[flow], cluster_data(pd->cluster, shard->data)->request_bytes,
                                           flow, hot_least_thresholds[flow]);
    if (!keeps_entries)
        follow_by_rule(reports, region);
    for (HotFlow flow = 0; keeps_entries && flow < FLOWS; flow++)
        if (bits >> flow & 1)
            set_load(reports, region, flow, bytes_s[flow]);
}

static void follow_request_sizes(HotReports *reports)
{
    const PdCluster *pd = reports->rates.pd;
    GArray *sizes = reports->rates.request_bytes;
    uint32_t known = sizes->len;
    if (known < pd->tables->len)
        g_array_set_size(sizes, pd->tables->len);
    for (DataId table = 0; table < sizes->len; table++) {
        double bytes = cluster_data(pd->cluster, table)->request_bytes;
        if (table < known && bytes != g_array_index(sizes, double, table)) {
            hot_reports_release(reports);
            hot_reports_stir(reports);
            known = 0;
        }
        g_array_index(sizes, double, table) = bytes;
    }
}

bool hot_reports_take(HotReports *reports, bool *news)
{
    PdCluster *pd = reports->rates.pd;
    HotLoads *loads = reports->scheduling->hot->loads;
    bool restless = false;
    follow_request_sizes(reports);
    for (HotFlow flow = 0; flow < FLOWS; flow++) {
        bool is_due = hot_cache_is_due(pd, flow);
        for (NodeId store = 0; store < pd->stores->len; store++) {
            StoreReports *own = reports_of(reports, store, flow);
            if (reports->changed_widely[flow])
                stir(own);
            if (is_due && own->restless) {
                own->restless = hot_rows_report(&own->rows);
                own->listed = 0;
                *news |= own->restless;
            }
            if (!own->rows.is_summed)
                hot_loads_set_sums(loads, store, flow, hot_rows_sum(&own->rows));
            own->rows.is_summed = true;
            restless |= own->restless;
        }
        reports->changed_widely[flow] = false;
    }
    *news |= hot_loads_tick(loads, pd);
    return restless;
}

const HotPeerList *hot_reports_peers(HotReports *reports, const HotSolver *solver, NodeId store)
{
    StoreReports *own = reports_of(reports, store, hot_type_flow(solver->type));
    if (!(own->listed >> solver->type & 1)) {
        hot_rows_write_back(&own->rows);
        hot_peers_list(&own->lists[solver->type], solver->pd, store, solver->type, solver->summary->dims);
    }
    own->listed |= 1U << solver->type;
    return &own->lists[solver->type];
}
