/* The hot peers of each store that the hot-region scheduler tries, in flat lists that are kept from search to search.
 */
#pragma once

#include "models/pd/statistics/hot_load.h"

typedef struct {
    double loads[2]; /* the first dimension and the second */
    uint32_t entry;  /* for hot_cache_entry */
} HotPeer;

/* Another peer of a hot leader's region. */
typedef struct {
    uint32_t leader; /* its place in the list */
    NodeId store;
} HotFollower;

typedef struct {
    GArray *peers;     /* HotPeer */
    GArray *followers; /* HotFollower */
    uint64_t revision;
} HotPeerList;

/* For one type. The caller owns the array, and passes it to hot_peers_on. */
GArray *hot_peer_lists_new(void);
/* The list holds until PD's state changes. */
const HotPeerList *hot_peers_on(GArray *lists, const Pd *pd, NodeId store, HotType type, const Dimension *dims);
