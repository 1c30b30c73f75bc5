/* What PD knows of its stores and regions (BasicCluster), and the part of TiKV's state that lies behind it. Mirrors PD
 * and TiKV 8.5.
 *
 * A store has its node's id, and a region its shard's. Sizes are whole MiB before compression, as PD has them.
 * The accessors here only read. Writers include mutable.h.
 */
#pragma once

#include "models/cluster/cluster.h"
#include "models/pd/config/settings.h"
#include "models/pd/core/hull_moving_average.h"
#include "models/pd/core/score.h"
#include "sim/util/ids.h"

typedef uint32_t PeerId, OperatorId;
typedef struct PdObservers PdObservers;
typedef struct RuleSet RuleSet;
typedef struct Snapshots Snapshots;
typedef struct HotCache HotCache;
typedef struct Operators Operators;
typedef struct FastOpInfluence FastOpInfluence;

/* Periodic tasks run after all else at their instant, in this order, however late their timers were set. */
enum { TURN_HEARTBEATS, TURN_PATROL, TURN_SCHEDULERS };

typedef struct {
    ShardId region; /* ID_NONE in a free slot */
    NodeId store;
    PeerId next;                         /* the next younger peer of the region */
    uint32_t position, pending_position; /* in its store's lists */
    uint32_t hint;                       /* opaque, as a slot's is, but it stays when the peer changes lists */
    bool learner;
    bool pending, down; /* as its leader last reported */
    bool filled : 1;    /* it has had its first snapshot */
    bool mark : 1;      /* opaque: a cache's bit. It starts as false */
} Peer;

/* A peer's position in one of its store's lists. */
typedef struct {
    PeerId peer;
    uint32_t hint; /* opaque: a cache's word, kept where a draw finds it without a second miss. It starts as NO_HINT */
} PeerSlot;
#define NO_HINT ID_NONE

typedef struct {
    PeerSlot *items;
    uint32_t len, room;
} PeerSlots;

/* A region has no more peers than this, even in the middle of a merge's moves. */
enum { MOST_PEERS = 2 * MOST_COPIES };

typedef struct {
    PeerId first_peer;
    PeerId leader; /* as last reported; the truth is the shard's */
    uint32_t size_mib;
    ShardId before, after; /* in key order */
    OperatorId op;
    uint8_t hot_peers, snapshots;
    bool load_changed, electing, splits_by_load;
    bool was_warm;         /* it has had an entry in the hot cache. Most never do, and are spared the look there */
    bool is_suspect;       /* on the patrol's list */
    bool given_up;         /* an operator timed out for want of a leader; no more are made until it reports again */
    double measured_bytes; /* at its last split check */
    SimTime split_ns, leader_since_ns;
    Timer raft_timer, size_timer;
} Region;

typedef enum { LEADERS, FOLLOWERS, LEARNERS, PENDING_PEERS, PEER_LISTS } PeerList;
typedef enum { ADD_PEER, REMOVE_PEER } StoreLimitKind;
typedef enum { REGION_SCORE, LEADER_SCORE, SCORE_KINDS } ScoreKind;

/* It holds (now - empty_ns) / token_ns tokens, up to what it gains in `depth_ns`. */
typedef struct {
    SimTime empty_ns, token_ns, depth_ns;
} StoreLimit;

enum {
    STORE_ABSENT = 1 << 0, /* a tombstone, or a node that holds no data */
    STORE_DOWN = 1 << 1,
    STORE_OFFLINE = 1 << 2,
    STORE_DISCONNECTED = 1 << 3,
    STORE_UNHEALTHY = 1 << 4,
    STORE_BUSY = 1 << 5,
    STORE_EVICTED = 1 << 6,
    STORE_SLOW = 1 << 7,
    STORE_STOPPING = 1 << 8,
    STORE_REJECTS_LEADERS = 1 << 9,
    STORE_MANY_SNAPSHOTS = 1 << 10,
    STORE_MANY_PENDING = 1 << 11,
    STORE_LOW_ON_SPACE = 1 << 12,
    STORE_RESERVED = 1 << 13,
    STORE_FOR_HOT_REGIONS = 1 << 14,
    STORE_TIFLASH = 1 << 15,
};

/* What running operators will yet do to a store. */
typedef struct {
    int64_t size_mib, leaders, leader_mib;
} Influence;

typedef struct {
    unsigned flags;
    StoreLimit limits[2];
    int64_t regions, size_mib, leader_mib;
    Influence influence;
    int64_t recent_mib; /* the influence of operators that have just finished quickly */
    PeerSlots peers[PEER_LISTS];
    StoreSettings settings;

    Space space;
    SimTime heard_ns;
    SimTime started_ns; /* SIM_NEVER once it has caught up */
    SimTime gone_ns;    /* SIM_NEVER while it can be reached */
    double slow_score;
    SimTime well_since_ns;
    uint32_t times_chosen_to_lead;
    bool leaves_when_empty, restarts;
    GArray *garbage; /* ShardId: removed peers whose files are still there */
    HullAverage *average;
} Store;

typedef struct {
    TableSettings settings;
    uint32_t copies; /* that the cluster was last told of */
    const RuleSet *rules;
} PdTable;

/* Each of the four opaque parts is read through the header of the folder that defines it. */
typedef struct {
    Cluster *cluster;
    const PdObservers *observers;
    PdSettings settings;
    GArray *stores, *tables, *regions, *peers, *free_peers;
    GPtrArray *rule_sets;
    ShardId last_region;
    int64_t region_count, total_mib;
    int64_t most_regions; /* on any store */
    /* A bit for each store: set by store_note_change, and cleared by whoever follows that score. */
    uint64_t *changed_stores[SCORE_KINDS];

    Snapshots *snapshots;
    HotCache *hot_cache;
    Operators *operators;
    FastOpInfluence *fast_influence;

    Timer heartbeat_timer;
    SimTime last_tick_ns;
    SimTime last_change_ns; /* of anything but steady growth */
    GArray *changed_loads;  /* ShardId, since the last tick */
    uint32_t raft_timers;
    bool is_scheduled_outside; /* an extension decides from time 0 on */
    bool awaits_a_store;       /* one is silent but not yet down, or slow */
    /* The settings that keep the checkers, and balance-region, from starting more. */
    const char *checker_hold, *balancer_hold;
} PdCluster;

static inline SimTime pd_now(const PdCluster *pd)
{
    return cluster_now(pd->cluster);
}

static inline const Store *store_at(const PdCluster *pd, NodeId store)
{
    return &g_array_index(pd->stores, Store, store);
}

static inline const Region *region_at(const PdCluster *pd, ShardId region)
{
    return &g_array_index(pd->regions, Region, region);
}

static inline const PdTable *table_at(const PdCluster *pd, DataId table)
{
    return &g_array_index(pd->tables, PdTable, table);
}

/* NULL for ID_NONE. */
static inline const Peer *peer_at(const PdCluster *pd, PeerId peer)
{
    return peer == ID_NONE ? NULL : &g_array_index(pd->peers, Peer, peer);
}

static inline PeerId peer_id(const PdCluster *pd, const Peer *peer)
{
    return (PeerId)(peer - &g_array_index(pd->peers, Peer, 0));
}

static inline const Peer *peer_in_slot(const PdCluster *pd, const PeerSlots *slots, uint32_t position)
{
    return &g_array_index(pd->peers, Peer, slots->items[position].peer);
}

static inline bool peer_is_healthy(const Peer *peer)
{
    return !peer->pending && !peer->down;
}

/* Oldest first. The body must add no peer and remove none. */
#define EACH_PEER(pd, region_id, name)                                                                                 \
    for (const Peer *(name) = peer_at(pd, region_at(pd, region_id)->first_peer); (name);                               \
         (name) = peer_at(pd, (name)->next))

static inline bool region_exists(const PdCluster *pd, ShardId region)
{
    return region != ID_NONE && cluster_shard(pd->cluster, region)->data != ID_NONE;
}

static inline const char *store_name(const PdCluster *pd, NodeId store)
{
    return cluster_node(pd->cluster, store)->name;
}
