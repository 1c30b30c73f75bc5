/* PD's statistics of hot peers (HotPeerCache). Keys, queries and CPU are in proportion to a region's bytes.
 *
 * Only peers that could pass the least thresholds have an entry. Reads go to the leader, so only a leader has one for
 * reads.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"
#include "models/pd/statistics/median.h"

typedef enum { READS, WRITES, FLOWS } HotFlow;
/* Of an entry that has changed between reports: it counts for the thresholds; it is gone; it is new. */
typedef enum { HOT_TRACKED = 1, HOT_REMOVED = 2, HOT_ADDED = 4 } HotChange;
/* The ranks, among a store's peers, of the two whose loads are kept. */
enum { TENTH = 10, PEERS_BEFORE_THRESHOLDS_RISE = 60 };

extern const double hot_least_thresholds[FLOWS][DIMS];

typedef struct {
    ShardId region;
    NodeId store;
    uint32_t next, position; /* among its region's entries; in its store's list */
    HotFlow flow;
    bool tracked, hot;
    int degree, anti_count;
    SimTime made_ns, leader_changed_ns;
    NodeId leader;
    DataId table;
    double followed_bytes_s; /* the region's load: hot_cache_follow sees each change before the next report */
    Median bytes_s;
    double loads[DIMS];
} HotPeerStat;

/* Of one store, for one flow. */
typedef struct {
    GArray *entries; /* ids for hot_cache_entry */
    double thresholds[DIMS];
    double tenth[DIMS]; /* the load of its tenth hottest peer; INFINITY with fewer */
} StoreHotPeers;

struct HotCache {
    GArray *entries, *free_slots;
    GArray *lists;  /* StoreHotPeers, by hot_cache_list_id */
    GArray *firsts; /* by region: its first entry, or ID_NONE */
};

HotCache *hot_cache_new(void);
void hot_cache_free(HotCache *cache);
void hot_cache_add_store(HotCache *cache);

static inline uint32_t hot_cache_list_id(NodeId store, HotFlow flow)
{
    return store * FLOWS + flow;
}

static inline const StoreHotPeers *hot_cache_list(const PdCluster *pd, NodeId store, HotFlow flow)
{
    return &g_array_index(pd->hot_cache->lists, StoreHotPeers, hot_cache_list_id(store, flow));
}

static inline const HotPeerStat *hot_cache_entry(const PdCluster *pd, uint32_t id)
{
    return &g_array_index(pd->hot_cache->entries, HotPeerStat, id);
}

/* The others follow by `next`. ID_NONE if the region has none. */
static inline uint32_t hot_cache_first(const PdCluster *pd, ShardId region)
{
    return region_at(pd, region)->was_warm ? ids_at(pd->hot_cache->firsts, region) : ID_NONE;
}

/* With ID_NONE, on any store. NULL if there is none. */
const HotPeerStat *hot_cache_find(const PdCluster *pd, ShardId region, HotFlow flow, NodeId store);
/* Whether the hot scheduler sees it. */
bool hot_cache_is_visible(const HotPeerStat *stat);
SimTime hot_cache_period_ns(const PdCluster *pd, HotFlow flow);
bool hot_cache_is_empty(const PdCluster *pd);

static inline void hot_cache_loads(const PdCluster *pd, double bytes_s, double request_bytes, HotFlow flow,
                                   double *loads)
{
    loads[DIM_BYTE] = bytes_s;
    loads[DIM_KEY] = loads[DIM_QUERY] = bytes_s / request_bytes;
    loads[DIM_CPU] = flow == READS ? 100 * sim_seconds(pd->settings.query_cpu_ns) * loads[DIM_QUERY] : 0;
}

/* In any dimension. */
static inline bool hot_cache_reaches(const PdCluster *pd, double bytes_s, double request_bytes, HotFlow flow,
                                     const double *thresholds)
{
    if (bytes_s >= thresholds[DIM_BYTE])
        return true;
    double loads[DIMS];
    hot_cache_loads(pd, bytes_s, request_bytes, flow, loads);
    return loads[DIM_KEY] >= thresholds[DIM_KEY] || loads[DIM_QUERY] >= thresholds[DIM_QUERY] ||
           loads[DIM_CPU] >= thresholds[DIM_CPU];
}

/* The region's load, peers or leader have changed. */
void hot_cache_follow(PdCluster *pd, ShardId region);
void hot_cache_forget(PdCluster *pd, ShardId region);

/* Whether the store heartbeat of this instant brings the reports of that flow. */
bool hot_cache_is_due(const PdCluster *pd, HotFlow flow);
/* One period's reports of a store's peers, from the last in its list to the first; and then its thresholds. */
void hot_cache_report(PdCluster *pd, NodeId store, HotFlow flow);

/* Its parts follow, for fast/. */

static inline HotPeerStat *hot_cache_entry_mut(PdCluster *pd, uint32_t id)
{
    return &g_array_index(pd->hot_cache->entries, HotPeerStat, id);
}

/* One peer's report, which may remove its entry. False if it changed nothing that is read. Sets *loads_changed if it
 * changed what the thresholds rest on. */
bool hot_cache_report_entry(PdCluster *pd, uint32_t id, bool *loads_changed);
/* Makes the entry's loads those of its median. True if they have changed. */
bool hot_cache_round_loads(const PdCluster *pd, HotPeerStat *stat, double request_bytes);
/* From the loads at the two ranks, where the store tracks `count` peers. True if a threshold has changed. */
bool hot_cache_set_thresholds(PdCluster *pd, uint32_t list_id, size_t count, const double *tenth,
                              const double *sixtieth);
