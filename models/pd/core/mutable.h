/* Write access to the tables of pd_cluster.h. No filter or scheduler includes this, and of checker/ only the patrol. */
#pragma once

#include "models/pd/core/pd_cluster.h"

static inline Store *store_mut(PdCluster *pd, NodeId store)
{
    return &g_array_index(pd->stores, Store, store);
}

static inline Region *region_mut(PdCluster *pd, ShardId region)
{
    return &g_array_index(pd->regions, Region, region);
}

static inline PdTable *table_mut(PdCluster *pd, DataId table)
{
    return &g_array_index(pd->tables, PdTable, table);
}

static inline Peer *peer_mut(PdCluster *pd, const Peer *peer)
{
    return &g_array_index(pd->peers, Peer, peer_id(pd, peer));
}
