/* The filters on a region that a scheduler has drawn (filter.RegionFilter). Each is true of one that passes. */
#pragma once

#include "models/pd/placement/fit.h"

/* RegionDownFilter, and RegionPendingFilter unless pending peers are allowed. */
static inline bool filter_region_healthy(const PdCluster *pd, ShardId region, bool pending_allowed)
{
    EACH_PEER (pd, region, peer)
        if (peer->down || (peer->pending && !pending_allowed))
            return false;
    return true;
}

/* RegionEmptyFilter, which a small cluster does without. */
static inline bool filter_region_not_empty(const PdCluster *pd, ShardId region)
{
    enum { FEWEST_REGIONS_TO_SKIP_EMPTY = 100 };
    return region_at(pd, region)->size_mib > 1 || pd->region_count < FEWEST_REGIONS_TO_SKIP_EMPTY;
}

/* SnapshotSenderFilter. */
static inline bool filter_region_can_be_sent(const PdCluster *pd, const Fit *fit)
{
    return !fit->leader || !(store_at(pd, fit->leader->store)->flags & STORE_BUSY);
}
