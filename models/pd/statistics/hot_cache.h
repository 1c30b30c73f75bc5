/* PD's statistics of hot peers (HotPeerCache). Keys, queries and CPU are in proportion to a region's bytes.
 *
 * Only peers that could pass the least thresholds have an entry, and a store's entries are visited only until they have
 * come to rest. Reads go to the leader, so only a leader has one for reads.
 */
#pragma once

#include "models/pd/core/pd.h"
#include "models/pd/statistics/median.h"

typedef enum { READS, WRITES, FLOWS } HotFlow;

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
    bool restless;
    bool loads_changed; /* of its tracked entries, since the thresholds were worked out */
    uint64_t version;   /* counts changes of the entries and of their regions' loads */
    uint64_t revision;  /* counts those, its reports, and changes of its hot regions' peers */
    double thresholds[DIMS];
    double tenth[DIMS]; /* the load of its tenth hottest peer; INFINITY with fewer */
} StoreHotPeers;

struct HotCache {
    GArray *entries, *free_slots;
    GArray *lists; /* HeatList, by store and then flow */
};

HotCache *hot_cache_new(void);
void hot_cache_free(HotCache *cache);
void hot_cache_add_store(HotCache *cache);

static inline StoreHotPeers *hot_cache_list(const Pd *pd, NodeId store, HotFlow flow)
{
    return &g_array_index(pd->hot_cache->lists, StoreHotPeers, store * FLOWS + flow);
}

static inline HotPeerStat *hot_cache_entry(const Pd *pd, uint32_t id)
{
    return &g_array_index(pd->hot_cache->entries, HotPeerStat, id);
}

/* Whether the hot scheduler sees it. */
bool hot_cache_is_visible(const HotPeerStat *stat);
SimTime hot_cache_period_ns(const Pd *pd, HotFlow flow);
void hot_cache_loads(const Pd *pd, double bytes_s, double request_bytes, HotFlow flow, double *loads);
bool hot_cache_is_empty(const Pd *pd);

/* The region's load, peers or leader have changed. */
void hot_cache_follow(Pd *pd, ShardId region);
/* At once, when anything of a region has changed. Only a hot one matters. */
void hot_cache_note_change(Pd *pd, ShardId region);
void hot_cache_forget(Pd *pd, ShardId region);
/* The settings have changed. */
void hot_cache_stir(Pd *pd);
/* At each store heartbeat. True while some entry may still change by itself. */
bool hot_cache_tick(Pd *pd);
