#include "models/pd/statistics/hot_cache.h"

#include <gsl/gsl_statistics_double.h>

#include "models/cluster/cluster.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/observers.h"
#include "models/pd/core/region.h"
#include "sim/util/units.h"

#define THRESHOLD_SHARE 0.8

const double hot_least_thresholds[FLOWS][DIMS] = {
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
        memcpy(list.thresholds, hot_least_thresholds[flow], sizeof list.thresholds);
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

static double rate_of(const PdCluster *pd, ShardId region, HotFlow flow)
{
    Load load = shard_load(cluster_shard(pd->cluster, region));
    return flow == READS ? load.read_bytes_s : load.write_bytes_s;
}

static bool reaches(const PdCluster *pd, double bytes_s, DataId table, HotFlow flow, const double *thresholds)
{
    return hot_cache_reaches(pd, bytes_s, cluster_data(pd->cluster, table)->request_bytes, flow, thresholds);
}

static uint32_t *first_mut(PdCluster *pd, ShardId region)
{
    while (pd->hot_cache->firsts->len <= region)
        ids_add(pd->hot_cache->firsts, ID_NONE);
    return &g_array_index(pd->hot_cache->firsts, uint32_t, region);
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
    *hot_cache_entry_mut(pd, id) = stat;
    *first_mut(pd, stat.region) = id;
    region->was_warm = true;
    region->hot_peers = (uint8_t)(region->hot_peers + stat.hot);
    ids_add(list->entries, id);
    pd->observers->hot_peers_changed(pd, id, HOT_ADDED | (stat.tracked ? HOT_TRACKED : 0));
}

static void remove_entry(PdCluster *pd, uint32_t id)
{
    HotPeerStat *stat = hot_cache_entry_mut(pd, id);
    const StoreHotPeers *list = hot_cache_list(pd, stat->store, stat->flow);
    set_hot(pd, stat, false);
    uint32_t *link = first_mut(pd, stat->region);
    while (*link != id)
        link = &hot_cache_entry_mut(pd, *link)->next;
    *link = stat->next;
    hot_cache_entry_mut(pd, ids_at(list->entries, list->entries->len - 1))->position = stat->position;
    g_array_remove_index_fast(list->entries, stat->position);
    ids_add(pd->hot_cache->free_slots, id);
    pd->observers->hot_peers_changed(pd, id, HOT_REMOVED | (stat->tracked ? HOT_TRACKED : 0));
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

const HotPeerStat *hot_cache_find(const PdCluster *pd, ShardId region, HotFlow flow, NodeId store)
{
    for (uint32_t id = hot_cache_first(pd, region); id != ID_NONE; id = hot_cache_entry(pd, id)->next)
        if (hot_cache_entry(pd, id)->flow == flow && (store == ID_NONE || hot_cache_entry(pd, id)->store == store))
            return hot_cache_entry(pd, id);
    return NULL;
}

/* A peer that is new to a store inherits the entry of another, so that a region stays hot when it moves. */
static void add_missing(PdCluster *pd, ShardId region, HotFlow flow)
{
    const HotPeerStat *other = hot_cache_find(pd, region, flow, ID_NONE);
    DataId table = cluster_shard(pd->cluster, region)->data;
    if (!other && !reaches(pd, rate_of(pd, region, flow), table, flow, hot_least_thresholds[flow]))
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
        if (belongs_on(pd, region, flow, peer->store) && !hot_cache_find(pd, region, flow, peer->store))
            add_entry(pd, stat);
    }
}

void hot_cache_follow(PdCluster *pd, ShardId region)
{
    for (HotFlow flow = 0; flow < FLOWS; flow++)
        add_missing(pd, region, flow);
    for (uint32_t id = hot_cache_first(pd, region), next = 0; id != ID_NONE; id = next) {
        HotPeerStat *stat = hot_cache_entry_mut(pd, id);
        next = stat->next;
        double bytes_s = rate_of(pd, region, stat->flow);
        if (bytes_s != stat->followed_bytes_s || stat->leader != region_leader(pd, region))
            pd->observers->hot_peers_changed(pd, id, 0);
        stat->followed_bytes_s = bytes_s;
        if (stat->leader != region_leader(pd, region))
            stat->leader_changed_ns = pd_now(pd);
        stat->leader = region_leader(pd, region);
        if (!belongs_on(pd, region, stat->flow, stat->store))
            remove_entry(pd, id);
    }
}

bool hot_cache_round_loads(const PdCluster *pd, HotPeerStat *stat, double request_bytes)
{
    double loads[DIMS];
    bool changed = false;
    hot_cache_loads(pd, stat->bytes_s.value, request_bytes, stat->flow, loads);
    for (Dimension dim = 0; dim < DIMS; dim++) {
        changed |= stat->loads[dim] != rint(loads[dim]);
        stat->loads[dim] = rint(loads[dim]);
    }
    return changed;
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
    *loads_changed |= hot_cache_round_loads(pd, stat, cluster_data(pd->cluster, stat->table)->request_bytes);
    set_hot(pd, stat, stat->tracked && stat->degree >= enough);
    return changes;
}

bool hot_cache_report_entry(PdCluster *pd, uint32_t id, bool *loads_changed)
{
    HotPeerStat *stat = hot_cache_entry_mut(pd, id);
    HotFlow flow = stat->flow;
    /* A new entry's first report must cover a whole period. */
    bool too_new = flow == WRITES && pd_now(pd) - stat->made_ns < hot_cache_period_ns(pd, flow);
    bool changed = too_new || report(pd, stat, hot_cache_list(pd, stat->store, flow), loads_changed);
    if (!stat->tracked && !reaches(pd, stat->followed_bytes_s, stat->table, flow, hot_least_thresholds[flow]))
        remove_entry(pd, id);
    return changed;
}

bool hot_cache_set_thresholds(PdCluster *pd, uint32_t list_id, size_t count, const double *tenth,
                              const double *sixtieth)
{
    StoreHotPeers *list = &g_array_index(pd->hot_cache->lists, StoreHotPeers, list_id);
    bool changed = false;
    for (Dimension dim = 0; dim < DIMS; dim++) {
        list->tenth[dim] = count < TENTH ? INFINITY : tenth[dim];
        double threshold = fmax(hot_least_thresholds[list_id % FLOWS][dim],
                                count < PEERS_BEFORE_THRESHOLDS_RISE ? 0 : THRESHOLD_SHARE * sixtieth[dim]);
        changed |= threshold != list->thresholds[dim];
        list->thresholds[dim] = threshold;
    }
    return changed;
}

static void update_thresholds(PdCluster *pd, NodeId store, HotFlow flow)
{
    const GArray *entries = hot_cache_list(pd, store, flow)->entries;
    g_autofree double *loads = g_new(double, entries->len + 1);
    double tenth[DIMS] = { 0 };
    double sixtieth[DIMS] = { 0 };
    size_t count = 0;
    for (Dimension dim = 0; dim < DIMS; dim++) {
        count = 0;
        for (uint32_t i = 0; i < entries->len; i++)
            if (hot_cache_entry(pd, ids_at(entries, i))->tracked)
                loads[count++] = hot_cache_entry(pd, ids_at(entries, i))->loads[dim];
        if (count >= TENTH)
            tenth[dim] = gsl_stats_select(loads, 1, count, count - TENTH);
        if (count >= PEERS_BEFORE_THRESHOLDS_RISE)
            sixtieth[dim] = gsl_stats_select(loads, 1, count, count - PEERS_BEFORE_THRESHOLDS_RISE);
    }
    hot_cache_set_thresholds(pd, hot_cache_list_id(store, flow), count, tenth, sixtieth);
}

void hot_cache_report(PdCluster *pd, NodeId store, HotFlow flow)
{
    const GArray *entries = hot_cache_list(pd, store, flow)->entries;
    for (uint32_t i = entries->len; i-- > 0;)
        hot_cache_report_entry(pd, ids_at(entries, i), &(bool){ false });
    update_thresholds(pd, store, flow);
}

bool hot_cache_is_due(const PdCluster *pd, HotFlow flow)
{
    return pd_now(pd) % hot_cache_period_ns(pd, flow) < pd->settings.store_heartbeat_ns;
}
