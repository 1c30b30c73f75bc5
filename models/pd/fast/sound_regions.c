#include "models/pd/fast/sound_regions.h"

#include "models/pd/placement/rules.h"

bool sound_regions_contain(const PdCluster *pd, ShardId region)
{
    const RuleSet *set = rules_of(pd, region);
    const Rule *rule = &set->rules[0];
    if (set->count > 1 || rule->role != ROLE_VOTER ||
        (int64_t)region_at(pd, region)->size_mib <= pd->settings.merge_size_mib)
        return false;
    StoreSet stores;
    stores.count = 0;
    EACH_PEER (pd, region, peer) {
        if (peer->learner || peer->down || !rule->matches[peer->store] ||
            (store_at(pd, peer->store)->flags & STORE_OFFLINE))
            return false;
        stores.stores[stores.count++] = peer->store;
    }
    return stores.count == rule->count && (rule->levels == 0 || rule_is_spread_fully(rule, &stores));
}
