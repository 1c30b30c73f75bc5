/* What extension.h offers to other blocks. It is here, as it reads the owner of all the parts. */
#include "models/pd/extension.h"

#include "models/pd/checker/checker.h"
#include "models/pd/coordinator/owner.h"
#include "models/pd/core/region.h"
#include "models/pd/tikv/heartbeat.h"
#include "models/pd/tikv/raft.h"
#include "models/pd/tikv/snapshot.h"

Cluster *pd_simulated_cluster(const Pd *pd)
{
    return pd->state.cluster;
}

const PdSettings *pd_current_settings(const Pd *pd)
{
    return &pd->state.settings;
}

PdStoreState pd_export_store(const Pd *pd, NodeId id)
{
    const Store *store = store_at(&pd->state, id);
    return (PdStoreState){ .settings = store->settings,
                           .space = store->space,
                           .tombstone = store->flags & STORE_ABSENT,
                           .offline = store->flags & STORE_OFFLINE,
                           .busy = store->flags & STORE_BUSY,
                           .evicted = store->flags & STORE_EVICTED,
                           .stopping = store->flags & STORE_STOPPING,
                           .slow_score = store->slow_score,
                           .snapshots = snapshots_reported(&pd->state, id),
                           .leaders = store->peers[LEADERS].len };
}

PdRegionState pd_export_region(const Pd *pd, ShardId region)
{
    PdRegionState state = { .size_mib = region_at(&pd->state, region)->size_mib };
    EACH_PEER (&pd->state, region, peer)
        state.peers[state.peer_count++] = (PdPeerState){ peer->store, peer->learner, peer->pending, peer->down };
    return state;
}

PdTableRules pd_export_rules(const Pd *pd, DataId table)
{
    const RuleSet *set = table_at(&pd->state, table)->rules;
    const TableSettings *settings = &table_at(&pd->state, table)->settings;
    PdTableRules rules = { .own = rules_are_own(&pd->state, table),
                           .denies_merges = settings->merge_option == MERGE_DENY,
                           .keyspace = settings->keyspace,
                           .count = set->count };
    for (uint32_t i = 0; i < set->count; i++)
        rules.items[i] = set->specs ? set->specs->items[i] : rules_default_spec(&pd->state, set->copies);
    return rules;
}

GArray *pd_export_regions_on(const Pd *pd, NodeId store)
{
    return regions_on_store(&pd->state, store);
}

GArray *pd_export_key_order(const Pd *pd)
{
    GArray *order = g_array_set_size(ids_new(), (guint)pd->state.region_count);
    ShardId region = pd->state.last_region;
    for (uint32_t position = order->len; position-- > 0; region = region_at(&pd->state, region)->before)
        g_array_index(order, ShardId, position) = region;
    return order;
}

SimTime pd_next_region_heartbeat(const Pd *pd, ShardId region)
{
    return region_next_heartbeat(&pd->state, region, pd_now(&pd->state) + 1);
}

static bool awaits_a_merge(const PdCluster *pd)
{
    for (ShardId region = 0; pd->settings.merge_limit > 0 && pd->region_count > 1 && region < pd->regions->len;
         region++)
        if (region_exists(pd, region) && check_is_small(pd, region) &&
            pd_now(pd) - region_at(pd, region)->split_ns < sim_after(pd->settings.merge_delay_ns, SIM_MINUTE))
            return true;
    return false;
}

bool pd_is_unsettled(const Pd *pd)
{
    return pd->state.raft_timers > 0 || heartbeats_unsettled(&pd->state) || awaits_a_merge(&pd->state);
}

bool pd_step_applies(const Pd *owner, ShardId region, const Step *step)
{
    const PdCluster *pd = &owner->state;
    if (step->kind == STEP_MERGE)
        return (region_at(pd, region)->before == step->store || region_at(pd, region)->after == step->store) &&
               raft_can_merge(pd, region, step->store);
    const Peer *peer = region_peer_on(pd, region, step->store);
    if (step->kind == STEP_ADD_LEARNER)
        return !peer && step->store < pd->stores->len && !(store_at(pd, step->store)->flags & STORE_ABSENT);
    return peer && step->store != cluster_shard(pd->cluster, region)->leader;
}

void pd_apply_step(Pd *pd, ShardId region, const Step *step, const char *reason)
{
    if (step->kind == STEP_MERGE)
        raft_merge(&pd->state, region, step->store);
    else
        raft_take_step(&pd->state, region, step, reason);
}
