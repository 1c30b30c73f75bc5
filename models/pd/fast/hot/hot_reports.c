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
    PdCluster *pd;
    HotRates rates[FLOWS];
    GArray *request_bytes; /* of the rates */
    GArray *stores;        /* StoreReports, by hot_cache_list_id */
    GArray *regions;       /* uint8_t: the bits above */
    GArray *rate_ids;      /* RateId, by region; ID_NONE until it has had an entry */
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
                             .pd = scheduling->pd,
                             .request_bytes = g_array_new(FALSE, TRUE, sizeof(double)),
                             .stores = g_array_new(FALSE, FALSE, sizeof(StoreReports)),
                             .regions = g_array_new(FALSE, TRUE, sizeof(uint8_t)),
                             .rate_ids = ids_new() };
    for (HotFlow flow = 0; flow < FLOWS; flow++)
        reports->rates[flow] = (HotRates){ .pd = scheduling->pd,
                                           .flow = flow,
                                           .rates = g_array_new(FALSE, TRUE, sizeof(HotRate)),
                                           .kinds = ids_new(),
                                           .request_bytes = reports->request_bytes };
    g_array_set_clear_func(reports->stores, clear_store);
    return reports;
}

void hot_reports_free(HotReports *reports)
{
    for (HotFlow flow = 0; flow < FLOWS; flow++) {
        g_array_unref(reports->rates[flow].rates);
        g_array_unref(reports->rates[flow].kinds);
    }
    g_array_unref(reports->request_bytes);
    g_array_unref(reports->stores);
    g_array_unref(reports->regions);
    g_array_unref(reports->rate_ids);
    g_free(reports);
}

static StoreReports *reports_of(const HotReports *reports, NodeId store, HotFlow flow)
{
    return &g_array_index(reports->stores, StoreReports, hot_cache_list_id(store, flow));
}

static void stir(StoreReports *own)
{
    own->restless = own->rows.needs_review = own->rows.has_new_loads = true;
    own->rows.is_summed = false;
    own->listed = 0;
}

/* Of a region that has had an entry. */
static HotRate *rate_of(const HotReports *reports, ShardId region, HotFlow flow)
{
    return hot_rate_of(&reports->rates[flow], ids_at(reports->rate_ids, region));
}

static RateId ensure_rate_id(HotReports *reports, ShardId region)
{
    while (reports->rate_ids->len <= region)
        ids_add(reports->rate_ids, ID_NONE);
    RateId *id = &g_array_index(reports->rate_ids, RateId, region);
    if (*id == ID_NONE) {
        *id = reports->rates[READS].rates->len;
        for (HotFlow flow = 0; flow < FLOWS; flow++)
            g_array_set_size(reports->rates[flow].rates, *id + 1);
    }
    return *id;
}

void hot_reports_note_entry(HotReports *reports, uint32_t entry, unsigned how)
{
    const HotPeerStat *stat = hot_cache_entry(reports->pd, entry);
    StoreReports *own = reports_of(reports, stat->store, stat->flow);
    hot_rows_note_entry(&own->rows, stat, ensure_rate_id(reports, stat->region), how);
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
    const PdCluster *pd = reports->pd;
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
    for (uint32_t list = reports->stores->len; list < reports->pd->stores->len * FLOWS; list++) {
        StoreReports own = { .rows = hot_rows_new(&reports->rates[list % FLOWS], list / FLOWS) };
        g_array_append_val(reports->stores, own);
    }
    for (uint32_t list = 0; list < reports->stores->len; list++)
        stir(&g_array_index(reports->stores, StoreReports, list));
}

void hot_reports_release_region(HotReports *reports, ShardId region)
{
    EACH_ENTRY(reports->pd, region, stat)
    hot_rows_release(&reports_of(reports, stat->store, stat->flow)->rows, stat->position);
}

static void follow_by_rule(HotReports *reports, ShardId region)
{
    PdCluster *pd = reports->pd;
    hot_reports_release_region(reports, region);
    hot_cache_follow(pd, region);
    unsigned bits = IS_FOLLOWED;
    EACH_ENTRY(pd, region, stat)
    {
        HotRate *rate = rate_of(reports, region, stat->flow);
        rate->table = stat->table;
        hot_rate_reset(&reports->rates[stat->flow], rate, stat->followed_bytes_s);
        bits |= 1U << stat->flow;
    }
    g_array_index(reports->regions, uint8_t, region) = (uint8_t)bits;
}

/* False if the rule has to follow it. */
static inline bool step_load(HotReports *reports, ShardId region, HotFlow flow, double bytes_s, bool is_wide)
{
    const PdCluster *pd = reports->pd;
    if (!(g_array_index(reports->regions, uint8_t, region) >> flow & 1))
        return !hot_cache_reaches(pd, bytes_s, region_request_bytes(pd, region), flow, hot_least_thresholds[flow]);
    HotRate *rate = rate_of(reports, region, flow);
    if (rate->bytes_s == bytes_s)
        return true;
    if (!hot_rate_step(&reports->rates[flow], rate, bytes_s))
        return false;
    if (is_wide) {
        reports->changed_widely[flow] = true;
        return true;
    }
    EACH_ENTRY(pd, region, stat)
    if (stat->flow == flow)
        stir(reports_of(reports, stat->store, flow));
    return true;
}

/* The keys of all regions are worked out anew if a table's requests have another size. */
static void follow_request_sizes(HotReports *reports)
{
    const PdCluster *pd = reports->pd;
    GArray *sizes = reports->request_bytes;
    bool differ = false;
    for (DataId table = 0; table < sizes->len; table++)
        differ |= cluster_data(pd->cluster, table)->request_bytes != g_array_index(sizes, double, table);
    if (differ) {
        hot_reports_release(reports);
        hot_reports_stir(reports);
        g_array_set_size(sizes, 0);
    }
    while (sizes->len < pd->tables->len)
        g_array_append_vals(sizes, &cluster_data(pd->cluster, sizes->len)->request_bytes, 1);
    for (HotRates *rates = reports->rates; differ && rates < reports->rates + FLOWS; rates++)
        for (RateId id = 0; id < rates->rates->len; id++)
            hot_rate_reset(rates, hot_rate_of(rates, id), hot_rate_of(rates, id)->bytes_s);
}

/* The rates of `model` have stepped from `before`. So do those of the first few regions, while they are the same. */
static uint32_t repeat_step(HotReports *reports, ShardId model, const HotRate *before, const ShardId *regions,
                            uint32_t count)
{
    const uint8_t *bits = &g_array_index(reports->regions, uint8_t, 0);
    HotRate *reads = hot_rate_of(&reports->rates[READS], 0);
    HotRate *writes = hot_rate_of(&reports->rates[WRITES], 0);
    const RateId *ids = &g_array_index(reports->rate_ids, RateId, 0);
    const HotRate old[FLOWS] = { before[READS], before[WRITES] };
    const HotRate stepped[FLOWS] = { reads[ids[model]], writes[ids[model]] };
    uint8_t model_bits = bits[model];
    uint32_t done = 0;
    for (; done < count && bits[regions[done]] == model_bits; done++) {
        RateId id = ids[regions[done]];
        if (!hot_rate_equals(&reads[id], &old[READS]) || !hot_rate_equals(&writes[id], &old[WRITES]))
            break;
        reads[id] = stepped[READS];
        writes[id] = stepped[WRITES];
    }
    return done;
}

void hot_reports_follow_loads(HotReports *reports, const ShardId *regions, uint32_t count)
{
    const PdCluster *pd = reports->pd;
    if (reports->regions->len < pd->regions->len)
        g_array_set_size(reports->regions, pd->regions->len);
    if (reports->request_bytes->len < pd->tables->len)
        follow_request_sizes(reports);
    Load load = shard_load(cluster_shard(pd->cluster, regions[0]));
    /* There is no news of a region that is given up, though it has no leader from then on. */
    bool given_up = region_at(pd, regions[0])->given_up;
    bool is_wide = (int64_t)pd->changed_loads->len * WIDE_CHANGE >= pd->region_count;
    for (uint32_t i = 0; i < count;) {
        ShardId region = regions[i++];
        uint8_t bits = g_array_index(reports->regions, uint8_t, region);
        bool has_both = bits == (IS_FOLLOWED | 1U << READS | 1U << WRITES);
        HotRate before[FLOWS] = { 0 };
        for (HotFlow flow = 0; has_both && flow < FLOWS; flow++)
            before[flow] = *rate_of(reports, region, flow);
        if (!(bits & IS_FOLLOWED) || given_up || !step_load(reports, region, READS, load.read_bytes_s, is_wide) ||
            !step_load(reports, region, WRITES, load.write_bytes_s, is_wide))
            follow_by_rule(reports, region);
        else if (is_wide && has_both)
            i += repeat_step(reports, region, before, regions + i, count - i);
    }
}

/* True if some report has changed anything. */
static bool take_flow(HotReports *reports, HotFlow flow)
{
    uint32_t stores = reports->pd->stores->len;
    bool news = false;
    for (NodeId store = 0; store < stores; store++)
        if (reports_of(reports, store, flow)->restless)
            hot_rows_review(&reports_of(reports, store, flow)->rows);
    reports->rates[flow].reports++;
    for (NodeId store = 0; store < stores; store++) {
        StoreReports *own = reports_of(reports, store, flow);
        if (!own->restless)
            continue;
        own->restless = hot_rows_report(&own->rows);
        own->listed = 0;
        news |= own->restless;
    }
    return news;
}

bool hot_reports_take(HotReports *reports, bool *news)
{
    PdCluster *pd = reports->pd;
    HotLoads *loads = reports->scheduling->hot->loads;
    bool restless = false;
    follow_request_sizes(reports);
    for (HotFlow flow = 0; flow < FLOWS; flow++) {
        for (NodeId store = 0; reports->changed_widely[flow] && store < pd->stores->len; store++)
            stir(reports_of(reports, store, flow));
        if (reports->changed_widely[flow])
            hot_rates_find_kinds(&reports->rates[flow]);
        reports->changed_widely[flow] = false;
        *news |= hot_cache_is_due(pd, flow) && take_flow(reports, flow);
        for (NodeId store = 0; store < pd->stores->len; store++) {
            StoreReports *own = reports_of(reports, store, flow);
            hot_loads_set_sums(loads, store, flow, hot_rows_sum(&own->rows));
            restless |= own->restless;
        }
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
