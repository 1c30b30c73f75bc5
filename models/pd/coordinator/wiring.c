#include "models/pd/coordinator/wiring.h"

#include "models/pd/checker/patrol.h"
#include "models/pd/fast/leader_candidates.h"
#include "models/pd/fast/zone_filter.h"
#include "models/pd/schedulers/balancer.h"
#include "models/pd/schedulers/hot_scheduler.h"
#include "models/pd/schedulers/scheduler.h"
#include "models/pd/statistics/hot_cache.h"
#include "models/pd/tikv/heartbeat.h"
#include "models/pd/tikv/snapshot.h"

static void tell_authority(Pd *pd, ShardId region)
{
    if (pd->cluster->begun && pd->profile->authority)
        pd->profile->authority->region_changed(pd->profile->authority, region);
}

static void resume_heartbeats(Pd *pd, G_GNUC_UNUSED uint32_t what_changed)
{
    heartbeats_note_change(pd);
}

static void make_room_for_store(Pd *pd, G_GNUC_UNUSED NodeId store)
{
    balancer_add_store(pd->region_balancer);
    balancer_add_store(pd->leader_balancer);
    hot_cache_add_store(pd->hot_cache);
}

const PdObservers pd_observers = {
    .region_changed = (RegionObserver *const[]){ zone_filter_follow, schedulers_region_changed, tell_authority,
                                                 patrol_suspect, hot_cache_note_change, resume_heartbeats, NULL },
    /* Growth alone is not a change that keeps a run going, so the heartbeats do not hear of it. */
    .region_resized = (RegionObserver *const[]){ operator_follow_size, zone_filter_follow, schedulers_region_changed,
                                                 tell_authority, patrol_suspect, NULL },
    .region_erasing = (RegionObserver *const[]){ hot_cache_forget, patrol_forget, NULL },
    .peer_removing = (PeerObserver *const[]){ zone_filter_drop, leader_candidates_drop, NULL },
    .store_added = (StoreObserver *const[]){ make_room_for_store, NULL },
    .store_configured = (StoreObserver *const[]){ snapshots_configure, NULL },
    .store_flagged =
        (FlagObserver *const[]){ hot_scheduler_store_changed, resume_heartbeats, patrol_store_changed, NULL },
    .hot_peers_changed = (PdObserver *const[]){ hot_scheduler_forget_results, NULL },
    .hold_changed = (PdObserver *const[]){ snapshots_report_hold, NULL },
};

static void wake_schedulers(Pd *pd, G_GNUC_UNUSED ShardId region)
{
    schedulers_wake(pd);
}

static void offer_slot_to_patrol(Pd *pd, G_GNUC_UNUSED ShardId region, G_GNUC_UNUSED OperatorKind kind,
                                 G_GNUC_UNUSED bool succeeded)
{
    patrol_slot_freed(pd);
}

static void tell_hot_scheduler(Pd *pd, ShardId region, OperatorKind kind, bool succeeded)
{
    if (kind == KIND_HOT)
        hot_scheduler_operator_ended(pd, region, succeeded);
}

const OperatorObservers operator_observers = {
    /* A checker may take the region from its new operator, if it lacks a voter. */
    .started = (RegionObserver *const[]){ wake_schedulers, patrol_suspect, NULL },
    .ended = (OperatorEndObserver *const[]){ offer_slot_to_patrol, tell_hot_scheduler, NULL },
};
