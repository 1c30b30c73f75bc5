#include "models/pd/statistics/hot_cache.h"

#include <gsl/gsl_statistics_double.h>

#include "models/cluster/cluster.h"
#include "models/pd/core/fetch.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/observers.h"
#include "models/pd/core/region.h"
#include "sim/util/units.h"

enum { PEERS_BEFORE_THRESHOLDS_RISE = 60, TENTH = 10 };
#define THRESHOLD_SHARE 0.8

static const double least_thresholds[FLOWS][DIMS] = {
    [READS] = { 8 * KIB, 128, 128, 1 }, [WRITES] = { KIB, 32, 32, INFINITY }
};
static const int full_anti_counts[FLOWS] = { [READS] = 12, [WRITES] = 2 };

static void clear_list(void *item)
{
    const StoreHotPeers *list = item;
    g_array_unref(list->entries);
}

HotCache *hot_cache_new(void)
{
    HotCache *cache = g_new(HotCache, 1);
    *cache = (HotCache){ g_array_new(FALSE, FALSE, sizeof(HotPeerStat)), ids_new(),
                         g_array_new(FALSE, FALSE, sizeof(StoreHotPeers)), ids_new() };
    g_array_set_clear_func(cache->lists, clear_list);
    return cache;
}

void hot_cache_free(HotCache *cache)
{
    g_array_unref(cache->entries);
    g_array_unref(cache->free_slots);
    g_array_unref(cache->lists);
    g_array_unref(cache->firsts);
    g_free(cache);
}

void hot_cache_add_store(HotCache *cache)
{
    for (HotFlow flow = 0; flow < FLOWS; flow++) {
        StoreHotPeers list = { .entries = ids_new(), .tenth = { INFINITY, INFINITY, INFINITY, INFINITY } };
        memcpy(list.thresholds, least_thresholds[flow], sizeof list.thresholds);
        g_array_append_val(cache->lists, list);
    }
}

bool hot_cache_is_empty(const PdCluster *pd)
{
    return pd->hot_cache->entries->len == pd->hot_cache->free_slots->len;
}

bool hot_cache_is_visible(const HotPeerStat *stat)
{
    return stat->hot && stat->anti_count == full_anti_counts[stat->flow];
}

SimTime hot_cache_period_ns(const PdCluster *pd, HotFlow flow)
{
    return flow == READS ? pd->settings.store_heartbeat_ns : pd->settings.region_heartbeat_ns;
}

void hot_cache_loads(const PdCluster *pd, double bytes_s, double request_bytes, HotFlow flow, double *loads)
{
    loads[DIM_BYTE] = bytes_s;
    loads[DIM_KEY] = loads[DIM_QUERY] = bytes_s / request_bytes;
    loads[DIM_CPU] = flow == READS ? 100 * sim_seconds(pd->settings.query_cpu_ns) * loads[DIM_QUERY] : 0;
}

static double rate_of(const PdCluster *pd, ShardId region, HotFlow flow)
{
    Load load = shard_load(cluster_shard(pd->cluster, region));
    return flow == READS ? load.read_bytes_s : load.write_bytes_s;
}

static bool reaches(const PdCluster *pd, double bytes_s, DataId table, HotFlow flow, const double *thresholds)
{
    double loads[DIMS];
    hot_cache_loads(pd, bytes_s, cluster_data(pd->cluster, table)->request_bytes, flow, loads);
    bool any = false;
    for (Dimension dim = 0; dim < DIMS; dim++)
        any |= loads[dim] >= thresholds[dim];
    return any;
}

static HotPeerStat *entry_mut(PdCluster *pd, uint32_t id)
{
    return &g_array_index(pd->hot_cache->entries, HotPeerStat, id);
}

static uint32_t *first_mut(PdCluster *pd, ShardId region)
{
    while (pd->hot_cache->firsts->len <= region)
        ids_add(pd->hot_cache->firsts, ID_NONE);
    return &g_array_index(pd->hot_cache->firsts, uint32_t, region);
}

static void notify(PdCluster *pd, const HotPeerStat *stat, unsigned how)
{
    pd->observers->hot_peers_changed(pd, hot_cache_list_id(stat->store, stat->flow), how);
}

static void set_hot(PdCluster *pd, HotPeerStat *stat, bool hot)
{
    if (stat->hot == hot)
        return;
    Region *region = region_mut(pd, stat->region);
    stat->hot = hot;
    region->hot_peers = (uint8_t)(region->hot_peers + (hot ? 1 : -1));
    if (region->hot_peers == hot)
        region_changed(pd, stat->region);
}

static void add_entry(PdCluster *pd, HotPeerStat stat)
{
    uint32_t id = ids_take_slot(pd->hot_cache->entries, pd->hot_cache->free_slots);
    const StoreHotPeers *list = hot_cache_list(pd, stat.store, stat.flow);
    Region *region = region_mut(pd, stat.region);
    stat.next = hot_cache_first(pd, stat.region);
    stat.position = list->entries->len;
    *entry_mut(pd, id) = stat;
    *first_mut(pd, stat.region) = id;
    region->hot_peers = (uint8_t)(region->hot_peers + stat.hot);
    ids_add(list->entries, id);
    notify(pd, &stat, stat.tracked ? HOT_TRACKED : 0);
}

static void remove_entry(PdCluster *pd, uint32_t id)
{
    HotPeerStat *stat = entry_mut(pd, id);
    const StoreHotPeers *list = hot_cache_list(pd, stat->store, stat->flow);
    set_hot(pd, stat, false);
    uint32_t *link = first_mut(pd, stat->region);
    while (*link != id)
        link = &entry_mut(pd, *link)->next;
    *link = stat->next;
    entry_mut(pd, ids_at(list->entries, list->entries->len - 1))->position = stat->position;
    g_array_remove_index_fast(list->entries, stat->position);
    ids_add(pd->hot_cache->free_slots, id);
    notify(pd, stat, HOT_REMOVED | (stat->tracked ? HOT_TRACKED : 0));
}

void hot_cache_forget(PdCluster *pd, ShardId region)
{
    while (hot_cache_first(pd, region) != ID_NONE)
        remove_entry(pd, hot_cache_first(pd, region));
}

static bool belongs_on(const PdCluster *pd, ShardId region, HotFlow flow, NodeId store)
{
    return flow == READS ? region_leader(pd, region) == store : region_peer_on(pd, region, store) != NULL;
}

/* With ID_NONE, on any store. */
static const HotPeerStat *find_entry(const PdCluster *pd, ShardId region, HotFlow flow, NodeId store)
{
    for (uint32_t id = hot_cache_first(pd, region); id != ID_NONE; id = hot_cache_entry(pd, id)->next)
        if (hot_cache_entry(pd, id)->flow == flow && (store == ID_NONE || hot_cache_entry(pd, id)->store == store))
            return hot_cache_entry(pd, id);
    return NULL;
}

/* A peer that is new to a store inherits the entry of another, so that a region stays hot when it moves. */
static void add_missing(PdCluster *pd, ShardId region, HotFlow flow)
{
    const HotPeerStat *other = find_entry(pd, region, flow, ID_NONE);
    DataId table = cluster_shard(pd->cluster, region)->data;
    if (!other && !reaches(pd, rate_of(pd, region, flow), table, flow, least_thresholds[flow]))
        return;
    HotPeerStat stat = other ? *other
                             : (HotPeerStat){ .region = region,
                                              .table = table,
                                              .flow = flow,
                                              .made_ns = pd_now(pd),
                                              .leader_changed_ns = INT64_MIN,
                                              .leader = region_leader(pd, region) };
    EACH_PEER (pd, region, peer) {
        stat.store = peer->store;
        if (belongs_on(pd, region, flow, peer->store) && !find_entry(pd, region, flow, peer->store))
            add_entry(pd, stat);
    }
}

void hot_cache_follow(PdCluster *pd, ShardId region)
{
    for (HotFlow flow = 0; flow < FLOWS; flow++)
        add_missing(pd, region, flow);
    for (uint32_t id = hot_cache_first(pd, region), next = 0; id != ID_NONE; id = next) {
        HotPeerStat *stat = entry_mut(pd, id);
        next = stat->next;
        double bytes_s = rate_of(pd, region, stat->flow);
        if (bytes_s != stat->followed_bytes_s || stat->leader != region_leader(pd, region))
            notify(pd, stat, 0);
        stat->followed_bytes_s = bytes_s;
        if (stat->leader != region_leader(pd, region))
            stat->leader_changed_ns = pd_now(pd);
        stat->leader = region_leader(pd, region);
        if (!belongs_on(pd, region, stat->flow, stat->store))
            remove_entry(pd, id);
    }
}

/* One period's report. True if the entry has changed in a way that anything reads. */
static bool report(PdCluster *pd, HotPeerStat *stat, const StoreHotPeers *list, bool *loads_changed)
{
    int full = full_anti_counts[stat->flow];
    int enough = pd->settings.hot.hits_threshold;
    bool warm = node_is_up(pd->cluster, stat->store) &&
                reaches(pd, stat->followed_bytes_s, stat->table, stat->flow, list->thresholds);
    if (!stat->tracked && !warm)
        return false;
    if (!stat->tracked) {
        stat->tracked = *loads_changed = true;
        stat->degree = 0;
        stat->anti_count = full;
        stat->bytes_s = (Median){ .count = 0 };
    }
    /* A degree higher than this could not fall under the threshold before the entry goes. */
    int most_degree = enough + full;
    bool changes = median_add(&stat->bytes_s, stat->followed_bytes_s) || !warm || stat->anti_count < full ||
                   stat->degree < most_degree;
    stat->degree = MIN(stat->degree + (warm ? 1 : -1), most_degree);
    stat->anti_count = MIN(stat->anti_count + (warm ? 1 : -1), full);
    stat->tracked = stat->anti_count > 0;
    *loads_changed |= !stat->tracked;
    double loads[DIMS];
    hot_cache_loads(pd, stat->bytes_s.value, cluster_data(pd->cluster, stat->table)->request_bytes, stat->flow, loads);
    for (Dimension dim = 0; dim < DIMS; dim++) {
        *loads_changed |= stat->loads[dim] != rint(loads[dim]);
        stat->loads[dim] = rint(loads[dim]);
    }
    set_hot(pd, stat, stat->tracked && stat->degree >= enough);
    return changes;
}

bool hot_cache_update_thresholds(PdCluster *pd, NodeId store, HotFlow flow)
{
    StoreHotPeers *list = &g_array_index(pd->hot_cache->lists, StoreHotPeers, hot_cache_list_id(store, flow));
    bool changed = false;
    size_t room = list->entries->len;
    size_t count = 0;
    g_autofree double *by_dimension = g_new(double, DIMS *room + 1);
    for (uint32_t i = 0; i < room; i++) {
        const HotPeerStat *stat = hot_cache_entry(pd, ids_at(list->entries, i));
        for (Dimension dim = 0; dim < DIMS; dim++)
            by_dimension[dim * room + count] = stat->loads[dim];
        count += stat->tracked;
    }
    for (Dimension dim = 0; dim < DIMS; dim++) {
        double *loads = by_dimension + dim * room;
        list->tenth[dim] = count < TENTH ? INFINITY : gsl_stats_select(loads, 1, count, count - TENTH);
        double sixtieth = count < PEERS_BEFORE_THRESHOLDS_RISE
                              ? 0
                              : gsl_stats_select(loads, 1, count, count - PEERS_BEFORE_THRESHOLDS_RISE);
        double threshold = fmax(least_thresholds[flow][dim], THRESHOLD_SHARE * sixtieth);
        changed |= threshold != list->thresholds[dim];
        list->thresholds[dim] = threshold;
    }
    return changed;
}

bool hot_cache_report(PdCluster *pd, NodeId store, HotFlow flow, bool *loads_changed)
{
    const StoreHotPeers *list = hot_cache_list(pd, store, flow);
    bool changed = false;
    for (uint32_t i = list->entries->len; i-- > 0;)
        FETCH_AHEAD(hot_cache_entry(pd, ids_at(list->entries, i)));
    for (uint32_t i = list->entries->len; i-- > 0;) {
        uint32_t id = ids_at(list->entries, i);
        HotPeerStat *stat = entry_mut(pd, id);
        /* A new entry's first report must cover a whole period. */
        bool too_new = pd_now(pd) - stat->made_ns < hot_cache_period_ns(pd, flow) && flow == WRITES;
        changed |= too_new || report(pd, stat, list, loads_changed);
        if (!stat->tracked && !reaches(pd, stat->followed_bytes_s, stat->table, flow, least_thresholds[flow]))
            remove_entry(pd, id);
    }
    return changed;
}

bool hot_cache_is_due(const PdCluster *pd, HotFlow flow)
{
    return pd_now(pd) % hot_cache_period_ns(pd, flow) < pd->settings.store_heartbeat_ns;
}
