#include "models/pd/fast/zone_filter.h"

#include "models/cluster/cluster.h"
#include "models/pd/core/store.h"
#include "models/pd/placement/rules.h"

ZoneFilter zone_filter_new(void)
{
    return (ZoneFilter){ g_array_new(FALSE, TRUE, sizeof(ZonedStore)), 0, ID_NONE };
}

void zone_filter_clear(ZoneFilter *filter)
{
    g_array_unref(filter->stores);
}

/* It is the one rule that goes by the cluster's own location labels. */
static bool is_zoned(const RuleSet *set)
{
    return !set->specs && set->rules[0].levels > 0;
}

/* A region with the wrong number of peers is not moved at all. */
static bool could_change_zone(const ZoneFilter *filter, const PdCluster *pd, ShardId region)
{
    const RuleSet *set = rules_of(pd, region);
    StoreSet stores;
    stores.count = 0;
    EACH_PEER (pd, region, peer)
        stores.stores[stores.count++] = peer->store;
    bool fills_zones = is_zoned(set) && set->copies >= filter->zones;
    return stores.count == set->copies && !(fills_zones && rule_is_spread_fully(&set->rules[0], &stores));
}

static void set_roams(ZoneFilter *filter, const PdCluster *pd, const Peer *peer, bool roams)
{
    if (peer->mark == roams)
        return;
    g_array_index(pd->peers, Peer, peer_id(pd, peer)).mark = roams;
    zone_filter_store(filter, peer->store)->roaming_peers += roams ? 1 : -1;
    store_note_change(pd, peer->store, REGION_SCORE);
}

void zone_filter_follow(ZoneFilter *filter, const PdCluster *pd, ShardId region)
{
    if (zone_filter_is_stale(filter, pd))
        return;
    bool roams = could_change_zone(filter, pd, region);
    EACH_PEER (pd, region, peer)
        set_roams(filter, pd, peer, roams);
}

void zone_filter_drop(ZoneFilter *filter, const PdCluster *pd, PeerId peer)
{
    if (!zone_filter_is_stale(filter, pd))
        set_roams(filter, pd, peer_at(pd, peer), false);
}

/* From 1. A store without the label, or a node that is no store, stays at 0. */
static void number_zones(ZoneFilter *filter, const PdCluster *pd, const Rule *rule)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, (size_t)pd->stores->len * rule->levels + 1);
    for (NodeId store = 0; store < pd->stores->len; store++) {
        uint32_t value =
            cluster_node(pd->cluster, store)->spec->holds_data ? rule->places[(size_t)store * rule->levels] : 0;
        if (value != 0 && numbers[value] == 0)
            numbers[value] = ++filter->zones;
        zone_filter_store(filter, store)->zone = numbers[value];
    }
}

bool zone_filter_refresh(ZoneFilter *filter, const PdCluster *pd)
{
    if (!zone_filter_is_stale(filter, pd))
        return false;
    zone_filter_clear(filter);
    *filter = zone_filter_new();
    filter->rule_sets = pd->rule_sets->len;
    g_array_set_size(filter->stores, pd->stores->len);
    for (uint32_t i = 0; i < pd->rule_sets->len && filter->zones == 0; i++)
        if (is_zoned(pd->rule_sets->pdata[i]))
            number_zones(filter, pd, ((const RuleSet *)pd->rule_sets->pdata[i])->rules);
    for (PeerId peer = 0; peer < pd->peers->len; peer++)
        g_array_index(pd->peers, Peer, peer).mark = false;
    for (ShardId region = 0; region < pd->regions->len; region++)
        if (region_exists(pd, region))
            zone_filter_follow(filter, pd, region);
    return true;
}

bool zone_filter_by_rules(const PdCluster *pd, NodeId source, NodeId target)
{
    for (uint32_t i = 0; i < pd->rule_sets->len; i++) {
        const RuleSet *set = pd->rule_sets->pdata[i];
        for (uint32_t k = 0; k < set->count; k++)
            if (set->rules[k].matches[source] && set->rules[k].matches[target])
                return false;
    }
    return true;
}
