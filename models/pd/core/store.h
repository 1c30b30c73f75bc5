/* A store's token buckets, its scores, and the filters on its state. */
#pragma once

#include "models/pd/core/store_bits.h"

/* Costs are in thousandths of a token. */
enum { WHOLE_TOKEN = 1000, SMALL_COST = 200 };

void store_add(Pd *pd, NodeId node);
void store_clear(void *store);
/* Applies the settings and the node's labels. */
void store_configure(Pd *pd, NodeId store);
/* Sets or clears flags, and tells the observers of those that change. */
void store_flag(Pd *pd, NodeId store, unsigned flags, bool on);
/* Call when its space or its count of regions or of pending peers has changed. */
void store_check_levels(Pd *pd, NodeId store);

/* Its score of that kind, or whether it may give or take, may have changed. */
static inline void store_note_change(const Pd *pd, NodeId store, ScoreKind kind)
{
    bits_add(pd->changed_stores[kind], store);
}

int store_cost(const Pd *pd, NodeId store, StoreLimitKind kind, uint32_t region_mib);
void store_limit_take(StoreLimit *limit, int cost, SimTime now_ns);

/* When it will hold that much. */
static inline SimTime store_limit_ready_ns(const StoreLimit *limit, int cost)
{
    return limit->empty_ns + limit->token_ns * cost / WHOLE_TOKEN;
}

/* When it will hold a whole token. */
static inline SimTime store_token_ns(const Store *store, StoreLimitKind kind)
{
    return store_limit_ready_ns(&store->limits[kind], WHOLE_TOKEN);
}

static inline bool store_has_token(const Store *store, StoreLimitKind kind, SimTime now_ns)
{
    return store_token_ns(store, kind) <= now_ns;
}

double store_region_score(const Pd *pd, const Store *store, int64_t delta_mib);

/* The flags that keep a store from each part. */
enum {
    STORE_SPECIAL = STORE_RESERVED | STORE_FOR_HOT_REGIONS,
    NO_LEADER_SOURCE = STORE_ABSENT | STORE_DOWN | STORE_DISCONNECTED | STORE_EVICTED,
    NO_LEADER_TARGET =
        NO_LEADER_SOURCE | STORE_OFFLINE | STORE_BUSY | STORE_SLOW | STORE_STOPPING | STORE_REJECTS_LEADERS,
    NO_PEER_SOURCE_YET = STORE_BUSY | STORE_MANY_SNAPSHOTS,
    NO_PEER_TARGET = STORE_ABSENT | STORE_DOWN | STORE_OFFLINE,
    NO_PEER_TARGET_YET = STORE_DISCONNECTED | STORE_BUSY | STORE_MANY_SNAPSHOTS | STORE_MANY_PENDING,
};

static inline bool store_can_give_peer(const Store *store, SimTime now_ns)
{
    return !(store->flags & (STORE_ABSENT | NO_PEER_SOURCE_YET)) && store_has_token(store, REMOVE_PEER, now_ns);
}

static inline bool store_can_take_peer(const Store *store, SimTime now_ns)
{
    return !(store->flags & (NO_PEER_TARGET | NO_PEER_TARGET_YET)) && store_has_token(store, ADD_PEER, now_ns);
}

/* The balancers take from a store of special use only when it is low on space. */
static inline bool store_is_set_aside(const Store *store)
{
    return (store->flags & STORE_SPECIAL) && !(store->flags & STORE_LOW_ON_SPACE);
}
