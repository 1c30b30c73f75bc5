#include "models/pd/fast/zone_filter.h"

#include "models/pd/core/store.h"
#include "models/pd/placement/rules.h"

/* A region with the wrong number of peers is not moved at all. */
static bool could_change_zone(const Pd *pd, ShardId region)
{
    const RuleSet *set = rules_of(pd, region);
    StoreSet stores;
    stores.count = 0;
    EACH_PEER (pd, region, peer)
        stores.stores[stores.count++] = peer->store;
    return stores.count == set->copies && !(set->fills_zones && rule_is_spread_fully(&set->rules[0], &stores));
}

static void follow(Pd *pd, ShardId region)
{
    bool roams = could_change_zone(pd, region);
    EACH_PEER (pd, region, peer) {
        if (peer->roams == roams)
            continue;
        peer->roams = roams;
        store_at(pd, peer->store)->roaming_peers += roams ? 1 : -1;
        store_note_change(pd, peer->store, REGION_SCORE);
    }
}

void zone_filter_follow(Pd *pd, ShardId region)
{
    if (!pd->zone_filter_stale)
        follow(pd, region);
}

void zone_filter_drop(const Pd *pd, Peer *peer)
{
    store_at(pd, peer->store)->roaming_peers -= peer->roams;
}

void zone_filter_follow_all(Pd *pd)
{
    for (ShardId region = 0; region < pd->regions->len; region++)
        if (region_exists(pd, region))
            follow(pd, region);
}

bool zone_filter_by_rules(const Pd *pd, NodeId source, NodeId target)
{
    for (uint32_t i = 0; i < pd->rule_sets->len; i++) {
        const RuleSet *set = pd->rule_sets->pdata[i];
        for (uint32_t k = 0; k < set->count; k++)
            if (set->rules[k].matches[source] && set->rules[k].matches[target])
                return false;
    }
    return true;
}
