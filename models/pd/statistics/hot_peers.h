/* The hot peers of a store that the hot-region scheduler tries (filterHotPeers). */
#pragma once

#include "models/pd/statistics/hot_load.h"

typedef struct {
    double loads[2]; /* the first dimension and the second */
    uint32_t entry;  /* for hot_cache_entry */
} HotPeer;

/* Another peer of a hot leader's region. */
typedef struct {
    uint32_t leader; /* its position in the list */
    NodeId store;
} HotFollower;

typedef struct {
    GArray *peers;     /* HotPeer */
    GArray *followers; /* HotFollower */
} HotPeerList;

/* Fills a list that is all zeros, or has been filled before. */
void hot_peers_list(HotPeerList *list, const PdCluster *pd, NodeId store, HotType type, const Dimension *dims);
void hot_peers_clear(HotPeerList *list);
