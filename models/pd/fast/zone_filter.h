/* Which stores can give no peer to which others. A zone is a value of the widest location label.
 *
 * Skips: the targets in other zones of a store whose peers are all confined to theirs, and those that share no rule.
 * Safe: with as many zones as copies, the safeguard lets a well placed peer move only within its zone.
 * Invalidated by: a change of a region, for its peers; new rules, stores or labels, for all.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

typedef struct {
    uint32_t zone;
    int32_t roaming_peers; /* that could change zone; they are those with a mark */
} ZonedStore;

typedef struct {
    GArray *stores; /* ZonedStore */
    uint32_t zones;
    uint32_t rule_sets; /* how many there were when it was made; ID_NONE after a reset */
} ZoneFilter;

ZoneFilter zone_filter_new(void);
void zone_filter_clear(ZoneFilter *filter);
/* Makes it anew if it is stale. True if it was. */
bool zone_filter_refresh(ZoneFilter *filter, const PdCluster *pd);
void zone_filter_follow(ZoneFilter *filter, const PdCluster *pd, ShardId region);
/* It is being removed. */
void zone_filter_drop(ZoneFilter *filter, const PdCluster *pd, PeerId peer);

/* Whether no rule of any table matches both stores. */
bool zone_filter_by_rules(const PdCluster *pd, NodeId source, NodeId target);

static inline bool zone_filter_is_stale(const ZoneFilter *filter, const PdCluster *pd)
{
    return filter->rule_sets != pd->rule_sets->len;
}

static inline ZonedStore *zone_filter_store(const ZoneFilter *filter, NodeId store)
{
    return &g_array_index(filter->stores, ZonedStore, store);
}

/* True only if no peer on the source may move to the target. */
static inline bool zone_filter_separates(const ZoneFilter *filter, const PdCluster *pd, NodeId source, NodeId target)
{
    if (zone_filter_is_stale(filter, pd))
        return false;
    const ZonedStore *from = zone_filter_store(filter, source);
    return from->roaming_peers == 0 ? from->zone != zone_filter_store(filter, target)->zone
                                    : zone_filter_by_rules(pd, source, target);
}
