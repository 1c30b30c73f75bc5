#include "models/pd/tikv/heartbeat.h"

#include "models/cluster/actions.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/observers.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/tikv/snapshot.h"
#include "models/pd/tikv/split.h"

#define DISCONNECTED_NS (20 * SIM_SECOND)
#define UNHEALTHY_NS (10 * SIM_MINUTE)
#define LONGEST_BUSY_NS (5 * SIM_MINUTE)
#define SLOW_SCORE_FALLS_IN_NS (5 * SIM_MINUTE)
enum { WORST_SLOW_SCORE = 100, SUSPECT_SLOW_SCORE = 80 };

Space heartbeat_space(const PdCluster *pd, NodeId store, SimTime at_ns)
{
    const Node *node = cluster_node(pd->cluster, store);
    double used = rint(disk_used_at(pd->cluster, store, at_ns));
    double available = node->spec->disk_capacity_bytes - used;
    return (Space){ node->spec->disk_capacity_bytes, available, available, fmax(0, used - rint(node->other_bytes)) };
}

static void delete_garbage(PdCluster *pd, NodeId store)
{
    GArray *garbage = store_at(pd, store)->garbage;
    if (garbage->len == 0)
        return;
    for (uint32_t i = 0; i < garbage->len; i++)
        if (region_exists(pd, ids_at(garbage, i)) && !region_peer_on(pd, ids_at(garbage, i), store))
            copy_delete(pd->cluster, ids_at(garbage, i), store);
    g_array_set_size(garbage, 0);
    heartbeats_note_change(pd);
}

/* Our own model of TiKV's probes: on a disk that is slow enough, all of them time out. */
static void probe_disk(PdCluster *pd, NodeId id)
{
    Store *store = store_mut(pd, id);
    const Node *node = cluster_node(pd->cluster, id);
    double before = store->slow_score;
    if (node->channels[DISK_WRITE].speed_bytes_s <= pd->settings.slow_disk_share * node->spec->disk_write_bytes_s)
        store->slow_score = fmin(WORST_SLOW_SCORE, 2 * before);
    else if (before > 1)
        store->slow_score =
            fmax(1, before - WORST_SLOW_SCORE * (double)pd->settings.store_heartbeat_ns / SLOW_SCORE_FALLS_IN_NS);
    if (before > 1)
        store->well_since_ns = pd_now(pd);
}

/* After a start, until all but a hundredth of its peers have caught up. */
static bool is_busy(PdCluster *pd, NodeId id)
{
    Store *store = store_mut(pd, id);
    if (store->started_ns != SIM_NEVER && (pd_now(pd) - store->started_ns >= LONGEST_BUSY_NS ||
                                           100 * (int64_t)snapshots_backlog(pd, id) <= store->regions))
        store->started_ns = SIM_NEVER;
    return store->started_ns != SIM_NEVER;
}

void heartbeat_send(PdCluster *pd, NodeId id)
{
    Store *store = store_mut(pd, id);
    delete_garbage(pd, id);
    Space space = heartbeat_space(pd, id, pd_now(pd));
    hull_add(store->average, space.available_bytes);
    space.smoothed_bytes = hull_value(store->average);
    if (space.smoothed_bytes != store->space.smoothed_bytes || space.used_bytes != store->space.used_bytes ||
        space.available_bytes != store->space.available_bytes)
        store_note_change(pd, id, REGION_SCORE);
    store->space = space;
    store->heard_ns = pd_now(pd);
    store_flag(pd, id, STORE_DISCONNECTED | STORE_UNHEALTHY | STORE_DOWN, false);
    store_flag(pd, id, STORE_BUSY, is_busy(pd, id));
    store_flag(pd, id, STORE_MANY_SNAPSHOTS, snapshots_reported(pd, id) > pd->settings.most_snapshots);
    store_check_levels(pd, id);
    pd->observers->store_reported(pd, id);
}

static void note_silence(PdCluster *pd, NodeId id)
{
    const Store *store = store_at(pd, id);
    SimTime silence_ns = pd_now(pd) - store->heard_ns;
    store_flag(pd, id, STORE_DISCONNECTED, silence_ns >= DISCONNECTED_NS);
    store_flag(pd, id, STORE_UNHEALTHY, silence_ns >= UNHEALTHY_NS);
    if (silence_ns >= pd->settings.store_down_ns && !(store->flags & STORE_DOWN)) {
        log_add(pd->cluster, LOG_NOTICE, "%s has been silent for max-store-down-time, and counts as down",
                store_name(pd, id));
        store_flag(pd, id, STORE_DOWN, true);
        pd->observers->store_down(pd, id);
    }
    pd->awaits_a_store |= !(store->flags & STORE_DOWN);
}

static void bury_if_empty(PdCluster *pd, NodeId id)
{
    const Store *store = store_at(pd, id);
    if (!(store->flags & STORE_OFFLINE) || store->regions > 0)
        return;
    store_flag(pd, id, STORE_ABSENT, true);
    if (store->leaves_when_empty)
        node_remove(pd->cluster, id);
    else
        log_add(pd->cluster, LOG_NOTICE, "%s is empty, and now a tombstone", store_name(pd, id));
}

/* Evict-slow-store handles one store at a time, and only one that is slow alone. */
void heartbeats_watch_slow_stores(PdCluster *pd)
{
    bool runs = settings_run_scheduler(&pd->settings, SCHEDULER_EVICT_SLOW);
    NodeId slowest = ID_NONE;
    uint32_t suspects = 0;
    for (NodeId id = 0; id < pd->stores->len; id++) {
        const Store *store = store_at(pd, id);
        if (store->flags & STORE_SLOW) {
            bool recovered =
                store->slow_score == 1 && pd_now(pd) - store->well_since_ns >= pd->settings.slow_recovery_ns;
            store_flag(pd, id, STORE_SLOW, runs && !recovered && !(store->flags & STORE_OFFLINE));
            pd->awaits_a_store |= store->slow_score < WORST_SLOW_SCORE && node_is_up(pd->cluster, id);
            return;
        }
        if (store->slow_score >= SUSPECT_SLOW_SCORE && !(store->flags & (STORE_ABSENT | STORE_OFFLINE))) {
            suspects++;
            slowest = id;
        }
    }
    bool evicts = runs && !pd->is_scheduled_outside && !pd->settings.halted;
    if (evicts && suspects == 1 && store_at(pd, slowest)->slow_score == WORST_SLOW_SCORE) {
        log_add(pd->cluster, LOG_NOTICE, "%s is slow, and its leaders are evicted", store_name(pd, slowest));
        store_flag(pd, slowest, STORE_SLOW, true);
    }
}

static void take_in_load(PdCluster *pd, ShardId region)
{
    region_mut(pd, region)->load_changed = false;
    if (!region_exists(pd, region))
        return;
    pd->observers->region_load_reported(pd, region);
    split_plan_check(pd, region);
}

static void take_in_load_changes(PdCluster *pd)
{
    GArray *changed = pd->changed_loads;
    for (uint32_t i = 0, taken = 0; i < changed->len; i += MAX(taken, 1)) {
        taken = pd->observers->loads_reported(pd, &g_array_index(changed, ShardId, i), changed->len - i);
        if (taken == 0)
            take_in_load(pd, ids_at(changed, i));
    }
    g_array_set_size(changed, 0);
}

bool heartbeats_unsettled(const PdCluster *pd)
{
    /* Free space takes longest, unless the history of loads is set to be longer. */
    SimTime space_ns = (HULL_LONG + HULL_OUTER + 1) * pd->settings.store_heartbeat_ns;
    SimTime load_ns =
        pd->settings.hot.history_ns + (pd->settings.hot.hits_threshold + 3) * pd->settings.region_heartbeat_ns;
    return pd->awaits_a_store || pd_now(pd) - pd->last_change_ns < MAX(space_ns, load_ns);
}

static void tick(void *context, G_GNUC_UNUSED uint32_t argument)
{
    PdCluster *pd = context;
    bool growing = false;
    /* Set first, so that the changes below find the ticks running. */
    pd->last_tick_ns = pd_now(pd);
    heartbeats_set_timer(pd, pd_now(pd) + pd->settings.store_heartbeat_ns);
    pd->awaits_a_store = false;
    for (NodeId id = 0; id < pd->stores->len; id++) {
        if (store_at(pd, id)->flags & STORE_ABSENT)
            continue;
        if (node_is_up(pd->cluster, id)) {
            probe_disk(pd, id);
            heartbeat_send(pd, id);
            snapshots_retry(pd, id);
            growing |= cluster_node(pd->cluster, id)->growth_bytes_s > 0;
        } else {
            note_silence(pd, id);
        }
        bury_if_empty(pd, id);
    }
    heartbeats_watch_slow_stores(pd);
    take_in_load_changes(pd);
    bool needs_more = pd->observers->stores_reported(pd);
    bool busy = pd->cluster->open_transfers > 0 || pd->cluster->merging_nodes > 0;
    if (busy)
        pd->last_change_ns = pd_now(pd);
    if (!growing && !needs_more && !heartbeats_unsettled(pd) && !pd->is_scheduled_outside)
        queue_cancel(pd->cluster->queue, &pd->heartbeat_timer);
}

void heartbeats_set_timer(PdCluster *pd, SimTime at_ns)
{
    queue_reschedule_late(pd->cluster->queue, &pd->heartbeat_timer, at_ns, TURN_HEARTBEATS, tick, pd);
}

static void resume_ticks(PdCluster *pd)
{
    if (queue_due(pd->cluster->queue, pd->heartbeat_timer) != SIM_NEVER)
        return;
    SimTime interval_ns = pd->settings.store_heartbeat_ns;
    pd->last_tick_ns = MAX(pd->last_tick_ns, (pd_now(pd) - 1) / interval_ns * interval_ns);
    heartbeats_set_timer(pd, pd->last_tick_ns + interval_ns);
}

void heartbeats_note_change(PdCluster *pd)
{
    if (!pd->cluster->begun)
        return;
    pd->last_change_ns = pd_now(pd);
    resume_ticks(pd);
    pd->observers->unsettled(pd);
}

void heartbeats_cease(PdCluster *pd, NodeId id)
{
    Store *store = store_mut(pd, id);
    heartbeats_note_change(pd);
    store->heard_ns = MAX(store->heard_ns, pd->last_tick_ns);
    pd->awaits_a_store = true;
}
