#include "models/pd/coordinator/wiring.h"

#include "models/pd/coordinator/owner.h"
#include "models/pd/operator/operator.h"
#include "models/pd/statistics/hot_cache.h"
#include "models/pd/tikv/heartbeat.h"
#include "models/pd/tikv/snapshot.h"

static void pass_on_region(Pd *owner, News news, ShardId region)
{
    schedulers_notice(owner->schedulers, news, region, 0);
    if (owner->authority && owner->state.cluster->begun)
        owner->authority->region_changed(owner->authority, region);
    patrol_suspect(owner->patrol, region);
}

static void region_changed(PdCluster *pd, ShardId region)
{
    pass_on_region(owner_of(pd), NEWS_REGION_CHANGED, region);
    heartbeats_note_change(pd);
}

/* Growth alone is not a change that keeps a run going, so the heartbeats do not hear of it. */
static void region_resized(PdCluster *pd, ShardId region)
{
    operator_follow_size(pd, region);
    pass_on_region(owner_of(pd), NEWS_REGION_RESIZED, region);
}

static void region_erasing(PdCluster *pd, ShardId region)
{
    hot_cache_forget(pd, region);
    patrol_forget(owner_of(pd)->patrol, region);
}

static void peer_removing(PdCluster *pd, PeerId peer)
{
    schedulers_notice(owner_of(pd)->schedulers, NEWS_PEER_REMOVING, peer, 0);
}

static void store_flagged(PdCluster *pd, unsigned flags)
{
    schedulers_notice(owner_of(pd)->schedulers, NEWS_STORE_FLAGGED, 0, flags);
    heartbeats_note_change(pd);
    patrol_store_changed(owner_of(pd)->patrol, flags);
}

static void region_load_reported(PdCluster *pd, ShardId region)
{
    schedulers_follow_load(owner_of(pd)->schedulers, region);
}

static uint32_t loads_reported(PdCluster *pd, const ShardId *regions, uint32_t count)
{
    return schedulers_take_in_loads(owner_of(pd)->schedulers, regions, count);
}

static void store_reported(PdCluster *pd, NodeId store)
{
    PdAuthority *authority = owner_of(pd)->authority;
    if (authority)
        authority->store_reported(authority, store);
}

static void store_down(PdCluster *pd, G_GNUC_UNUSED NodeId store)
{
    operators_review(pd);
}

static bool stores_reported(PdCluster *pd)
{
    return schedulers_take_reports(owner_of(pd)->schedulers);
}

static void unsettled(PdCluster *pd)
{
    schedulers_notice(owner_of(pd)->schedulers, NEWS_ANY, 0, 0);
}

static bool check_planned(PdCluster *pd, ShardId region, SimTime at_ns)
{
    return schedulers_set_check_aside(owner_of(pd)->schedulers, region, at_ns);
}

static Addition addition(PdCluster *pd, ShardId region, NodeId store)
{
    PdAuthority *authority = owner_of(pd)->authority;
    return authority ? authority->addition(authority, region, store) : operator_addition(pd, region, store);
}

static void hot_peers_changed(PdCluster *pd, uint32_t entry, unsigned how)
{
    schedulers_notice(owner_of(pd)->schedulers, NEWS_HOT_PEERS, entry, how);
}

/* A checker may take the region from its new operator, if it lacks a voter. */
static void operator_started(PdCluster *pd, ShardId region)
{
    unsettled(pd);
    patrol_suspect(owner_of(pd)->patrol, region);
}

static void operator_ended(PdCluster *pd, ShardId region, bool was_hot, bool succeeded)
{
    patrol_slot_freed(owner_of(pd)->patrol);
    if (was_hot)
        schedulers_hot_operator_ended(owner_of(pd)->schedulers, region, succeeded);
}

const PdObservers pd_observers = {
    .region_changed = region_changed,
    .region_resized = region_resized,
    .region_erasing = region_erasing,
    .peer_removing = peer_removing,
    .store_configured = snapshots_configure,
    .store_flagged = store_flagged,
    .region_reported = operator_dispatch,
    .region_split = operator_cancel_merge, /* a merge's two halves must still be neighbours */
    .region_load_reported = region_load_reported,
    .loads_reported = loads_reported,
    .store_reported = store_reported,
    .store_down = store_down,
    .stores_reported = stores_reported,
    .unsettled = unsettled,
    .check_planned = check_planned,
    .addition = addition,
    .hot_peers_changed = hot_peers_changed,
    .operator_started = operator_started,
    .operator_ended = operator_ended,
};
