/* The stores' loads as the hot-region scheduler sums them up: smoothed, with pending moves, and with their history. */
#pragma once

#include "models/pd/statistics/hot_cache.h"

/* PD's fourth type moves read-hot followers, and there are none while leaders serve all reads. */
typedef enum { WRITE_PEER, WRITE_LEADER, READ_LEADER, HOT_TYPES } HotType;

static inline HotFlow hot_type_flow(HotType type)
{
    return type == READ_LEADER ? READS : WRITES;
}

/* An operator's load, expected to leave one store and reach another: both flows, whichever it was made for. */
typedef struct {
    ShardId region;
    NodeId from, to;
    HotType type;
    double loads[FLOWS][DIMS];
    bool counts;
    SimTime end_ns; /* SIM_NEVER while it runs */
} Expected;

/* A store's load in one dimension: as it is, and the lower and higher of that and what pending moves will make it. */
typedef struct {
    double now, low, high;
    double tenth; /* the load of its tenth hottest peer; INFINITY with fewer */
} Level;

typedef struct {
    NodeId store;
    uint64_t turn;   /* among equals: PD takes them as a hash table lists them */
    Level levels[2]; /* the first dimension and the second */
    double preference[4];
    double mean;     /* in the first dimension, of the stores of its engine */
    bool uniform[2]; /* those stores are even in that dimension */
    uint32_t tier;   /* equal for stores that are preferred equally; lowest first */
} Candidate;

typedef struct {
    Dimension dims[2];
    GArray *sources, *targets; /* Candidate, the most preferred first */
} Summary;

/* What a store's entries in the hot cache carry, of one flow. */
typedef struct {
    double bytes_s, keys_s;
    double led_keys_s, led[DIMS]; /* of the writes that it leads: as they are now; and smoothed, where visible */
} PeerSums;

PeerSums hot_peer_sums(const PdCluster *pd, NodeId store, HotFlow flow);

typedef struct HotLoads HotLoads;

HotLoads *hot_loads_new(void);
void hot_loads_free(HotLoads *loads);
/* No store is a source or a target until the history is full again. */
void hot_loads_forget_history(HotLoads *loads);
void hot_loads_set_sums(HotLoads *loads, NodeId store, HotFlow flow, PeerSums sums);
/* At each store heartbeat, after those sums. True if a summary may have changed. */
bool hot_loads_tick(HotLoads *loads, const PdCluster *pd);
/* Whether the medians and the history hold only what the last heartbeat brought, so that its like would change nothing.
 */
bool hot_loads_are_at_rest(const HotLoads *loads, const PdCluster *pd);
/* Fills in a summary that is all zeros, or has been filled before. `expected` holds Expected. */
void hot_loads_sum_up(const HotLoads *loads, const PdCluster *pd, HotType type, const GArray *expected,
                      Summary *summary);
void hot_summary_clear(Summary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Summary, hot_summary_clear)
