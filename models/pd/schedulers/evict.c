#include "models/pd/schedulers/evict.h"

#include "models/pd/core/region.h"
#include "models/pd/filter/safeguard.h"
#include "models/pd/operator/operator.h"
#include "models/pd/schedulers/balancer.h"

static bool is_any(G_GNUC_UNUSED const PdCluster *pd, G_GNUC_UNUSED ShardId region, G_GNUC_UNUSED PeerList list,
                   G_GNUC_UNUSED void *context)
{
    return true;
}

/* A follower at random: neither its leaders nor the region's load count. ID_NONE if none may lead. */
static NodeId any_successor(const PdCluster *pd, ShardId region, CounterRng *rng)
{
    NodeId chosen = ID_NONE;
    uint32_t count = 0;
    EACH_PEER (pd, region, peer)
        if (region_leader(pd, region) != ID_NONE && safeguard_peer_may_lead(pd, peer) &&
            counter_rng_below(rng, ++count) == 0)
            chosen = peer->store;
    return chosen;
}

static bool evict_one(PdCluster *pd, NodeId store, unsigned flags, CounterRng *rng)
{
    ShardId region = balancer_draw(pd, store, LEADERS, rng, balancer_draws_healthy, NULL);
    region = region == ID_NONE ? balancer_draw(pd, store, LEADERS, rng, is_any, NULL) : region;
    NodeId successor = any_successor(pd, region, rng);
    OperatorBuilder builder;
    builder_start(&builder, region, KIND_LEADER, PRIORITY_URGENT);
    if (successor == ID_NONE || !builder_transfer(pd, &builder, successor))
        return false;
    operator_submit(pd, &builder,
                    flags & STORE_EVICTED ? "evict-leader: the store is named in its list"
                    : flags & STORE_SLOW  ? "evict-slow-store: the store's slow score is 100"
                                          : "evict-stopping-store: the store is about to stop");
    return true;
}

static bool has_movable_leader(const PdCluster *pd, NodeId store, CounterRng rng)
{
    const PeerSlots *leaders = &store_at(pd, store)->peers[LEADERS];
    for (uint32_t i = 0; i < leaders->len; i++)
        if (any_successor(pd, peer_in_slot(pd, leaders, i)->region, &rng) != ID_NONE)
            return true;
    return false;
}

static Round evict_from_flagged(PdCluster *pd, unsigned evicted, uint32_t round)
{
    Round result = ROUND_NOTHING;
    for (NodeId store = 0; store < pd->stores->len; store++) {
        unsigned flags = store_at(pd, store)->flags & evicted;
        if (!flags)
            continue;
        CounterRng rng = counter_rng_with(counter_rng_now(pd, FOR_EVICTION, round), store);
        if (!has_movable_leader(pd, store, rng))
            continue;
        result = MIN(result, ROUND_MISSED);
        for (int pass = 0; pass < MIN(pd->settings.evict_batch, pd->settings.most_waiting); pass++)
            result = evict_one(pd, store, flags, &rng) ? ROUND_FOUND : result;
    }
    return result;
}

Round evict_leader_schedule(Scheduling *scheduling, uint32_t round)
{
    return evict_from_flagged(scheduling->pd, STORE_EVICTED, round);
}

Round evict_ailing_schedule(Scheduling *scheduling, uint32_t round)
{
    bool evicts_stopping = settings_run_scheduler(&scheduling->pd->settings, SCHEDULER_EVICT_STOPPING);
    return evict_from_flagged(scheduling->pd, STORE_SLOW | (evicts_stopping ? STORE_STOPPING : 0), round);
}

bool evict_leader_keeps_a_store(const PdCluster *pd, const PdSettings *old)
{
    for (NodeId store = 0; old->evicted_stores.count > 0 && store < pd->stores->len; store++) {
        const Node *node = cluster_node(pd->cluster, store);
        if (store_at(pd, store)->flags & STORE_EVICTED &&
            name_patterns_match(old->evicted_stores, node->name, node->spec->naming.name))
            return true;
    }
    return false;
}

Round label_schedule(Scheduling *scheduling, uint32_t round)
{
    PdCluster *pd = scheduling->pd;
    Round result = ROUND_NOTHING;
    CounterRng rng = counter_rng_now(pd, FOR_LABEL, round);
    uint32_t stores = pd->stores->len;
    for (uint32_t i = 0, first = counter_rng_below(&rng, stores); i < stores; i++) {
        NodeId store = (first + i) % stores;
        if (!(store_at(pd, store)->flags & STORE_REJECTS_LEADERS) || !has_movable_leader(pd, store, rng))
            continue;
        result = ROUND_MISSED;
        ShardId region = balancer_draw(pd, store, LEADERS, &rng, is_any, NULL);
        NodeId successor = any_successor(pd, region, &rng);
        OperatorBuilder builder;
        builder_start(&builder, region, KIND_LEADER, PRIORITY_MEDIUM);
        if (successor != ID_NONE && builder_transfer(pd, &builder, successor)) {
            operator_submit(pd, &builder, "label scheduler: the store has a reject-leader label");
            return ROUND_FOUND;
        }
    }
    return result;
}
