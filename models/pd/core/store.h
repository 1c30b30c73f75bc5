/* A store's limits, which are token buckets, its flags and its region score. */
#pragma once

#include "models/pd/core/store_bits.h"

/* Costs are in thousandths of a token. */
enum { WHOLE_TOKEN = 1000, SMALL_COST = 200 };

void store_add(PdCluster *pd, NodeId node);
void store_clear(void *store);
/* Applies the settings and the node's labels. */
void store_configure(PdCluster *pd, NodeId store);
/* Sets or clears flags, and tells the observers of those that change. */
void store_flag(PdCluster *pd, NodeId store, unsigned flags, bool on);
bool store_is_low_on_space(const PdCluster *pd, const Store *store, const Space *space);
/* Call when its space or its count of regions or of pending peers has changed. */
void store_check_levels(PdCluster *pd, NodeId store);

/* Its score of that kind, or whether it may give or take, may have changed. */
static inline void store_note_change(const PdCluster *pd, NodeId store, ScoreKind kind)
{
    bits_add(pd->changed_stores[kind], store);
}

int store_cost(const PdCluster *pd, NodeId store, StoreLimitKind kind, uint32_t region_mib);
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

double store_region_score(const PdCluster *pd, const Store *store, int64_t delta_mib);
