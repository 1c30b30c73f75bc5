/* The filters on a store's state (StoreStateFilter, SpecialUseFilter). */
#pragma once

#include "models/pd/core/store.h"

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

static inline bool filter_peer_source(const Store *store, SimTime now_ns)
{
    return !(store->flags & (STORE_ABSENT | NO_PEER_SOURCE_YET)) && store_has_token(store, REMOVE_PEER, now_ns);
}

static inline bool filter_peer_target(const Store *store, SimTime now_ns)
{
    return !(store->flags & (NO_PEER_TARGET | NO_PEER_TARGET_YET)) && store_has_token(store, ADD_PEER, now_ns);
}

/* The balancers take from a store of special use only when it is low on space. */
static inline bool filter_sets_aside(const Store *store)
{
    return (store->flags & STORE_SPECIAL) && !(store->flags & STORE_LOW_ON_SPACE);
}
