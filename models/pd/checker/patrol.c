#include "models/pd/checker/patrol.h"

#include "models/cluster/actions.h"
#include "models/pd/checker/checker.h"
#include "models/pd/checker/pending_list.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/operator/operator.h"
#include "models/pd/tikv/snapshot.h"
#include "sim/kernel/heap.h"

enum { REGIONS_PER_BATCH_STEP = 1024, SMALLEST_BATCH = 128, LARGEST_BATCH = 8192 };

struct Patrol {
    PdCluster *pd;
    const PatrolOps *ops;
    RegionPlacer *place;
    Timer timer;
    SimTime due_ns;   /* the next tick that is known to have work to do */
    SimTime woken_ns; /* a change is first seen by the tick after its instant */
    bool walks_on;    /* in a batch of the endless walk */
    GArray *suspects;
    uint32_t cursor, lap_length, lap_left, walk_cursor;
    Heap merge_times;
    PendingList *pending;
    GArray *candidates, *awaited; /* scratch for a Check */
};

Patrol *patrol_new(PdCluster *pd, const PatrolOps *ops, RegionPlacer *place)
{
    Patrol *patrol = g_new(Patrol, 1);
    *patrol = (Patrol){ .pd = pd,
                        .ops = ops,
                        .place = place,
                        .due_ns = SIM_NEVER,
                        .suspects = ids_new(),
                        .pending = pending_list_new(),
                        .candidates = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                        .awaited = g_array_new(FALSE, FALSE, sizeof(uint64_t)) };
    return patrol;
}

void patrol_free(Patrol *patrol)
{
    g_array_unref(patrol->suspects);
    g_array_unref(patrol->candidates);
    g_array_unref(patrol->awaited);
    heap_clear(&patrol->merge_times);
    pending_list_free(patrol->pending);
    g_free(patrol);
}

static uint32_t missing_voters(const PdCluster *pd, ShardId region)
{
    uint32_t missing = rules_of(pd, region)->voters;
    EACH_PEER (pd, region, peer)
        missing -= missing > 0 && !peer->learner;
    return missing;
}

/* Only the want of a voter may take a region from its operator. */
static bool is_taken(const PdCluster *pd, ShardId region)
{
    const Operator *op = operator_of(pd, region);
    return op && (op->priority >= PRIORITY_HIGH || missing_voters(pd, region) == 0);
}

static void hold_back(Patrol *patrol, const Fit *fit, Check *check, bool has_steps)
{
    const PdCluster *pd = patrol->pd;
    /* The walk comes by again. A place on the list would only change the order of the draws from it. */
    if (patrol->walks_on)
        return;
    Need need = { .urgency = MIN(missing_voters(pd, fit->region), URGENCIES - 1),
                  .is_merge = has_steps && check->builder.kind == KIND_MERGE,
                  .giver = has_steps ? ID_NONE : check->giver,
                  .giver_cost = WHOLE_TOKEN,
                  .giver_filtered = !has_steps,
                  .candidates = has_steps ? check->candidates : check->awaited };
    for (uint32_t i = 0; has_steps && i < check->builder.count; i++)
        if (check->builder.steps[i].kind == STEP_REMOVE)
            need.giver = check->builder.steps[i].store;
    Shortage shortage = has_steps ? operator_shortage(pd, &check->builder) : (Shortage){ .store = ID_NONE };
    if (shortage.store != ID_NONE && shortage.kind == REMOVE_PEER)
        need.giver = shortage.store;
    if (has_steps && need.giver != ID_NONE)
        need.giver_cost = store_cost(pd, need.giver, REMOVE_PEER, region_at(pd, fit->region)->size_mib);
    bool lacks_target = shortage.store != ID_NONE && shortage.kind == ADD_PEER;
    if (lacks_target) {
        memset(check->candidates, 0, patrol->candidates->len * sizeof(uint64_t));
        bits_add(check->candidates, shortage.store);
    }
    if (lacks_target || (has_steps ? check->target != ID_NONE : check->awaits_target))
        need.words = patrol->candidates->len;
    pending_list_add(patrol->pending, fit->region, &need);
}

static const char *reason_for(PdCluster *pd, const Check *check)
{
    if (check->target == ID_NONE)
        return log_reason(pd->cluster, "%s: %s", check->checker, check->purpose);
    return log_reason(pd->cluster, "%s: %s; the target's region score, %.0f, is the lowest among the best isolated",
                      check->checker, check->purpose, store_region_score(pd, store_at(pd, check->target), 0));
}

static bool submit(Patrol *patrol, const Fit *fit, Check *check)
{
    PdCluster *pd = patrol->pd;
    if (!pending_list_has_slot(pd, check->builder.kind == KIND_MERGE) ||
        operator_shortage(pd, &check->builder).store != ID_NONE) {
        hold_back(patrol, fit, check, true);
        return false;
    }
    bool started = operator_submit(pd, &check->builder, reason_for(pd, check));
    if (started && check->new_leader != ID_NONE)
        store_mut(pd, check->new_leader)->times_chosen_to_lead++;
    return started;
}

/* True if the region got an operator. */
static bool check_region(void *context, ShardId id)
{
    Patrol *patrol = context;
    PdCluster *pd = patrol->pd;
    const Region *region = region_at(pd, id);
    if (!region_exists(pd, id))
        return false;
    if (!patrol->walks_on)
        pending_list_remove(patrol->pending, id);
    if (region->first_peer == ID_NONE)
        patrol->place(pd, id);
    if (pd->settings.halted || region_leader(pd, id) == ID_NONE || is_taken(pd, id))
        return false;
    Fit fit;
    fit_region(pd, id, &fit);

    Check check;
    check.only_adds = region->op != ID_NONE;
    check.target = check.new_leader = check.giver = ID_NONE;
    check.waits = check.awaits_target = false;
    check.candidates = &g_array_index(patrol->candidates, uint64_t, 0);
    check.awaited = &g_array_index(patrol->awaited, uint64_t, 0);
    check.merge_ns = SIM_NEVER;
    if (pd->settings.replica_limit > 0 &&
        (pd->settings.placement_rules ? check_rules : check_replicas)(pd, &fit, &check))
        return submit(patrol, &fit, &check);
    if (check.waits) {
        hold_back(patrol, &fit, &check, false);
        return false;
    }
    if (pd->settings.merge_limit > 0 && check_merge(pd, &fit, &check))
        return submit(patrol, &fit, &check);
    if (check.merge_ns != SIM_NEVER)
        heap_set(&patrol->merge_times, (HeapEntry){ check.merge_ns, id, id });
    return false;
}

static void check_suspect_regions(Patrol *patrol)
{
    while (patrol->merge_times.count > 0 && patrol->merge_times.entries[0].key <= pd_now(patrol->pd)) {
        ShardId region = patrol->merge_times.entries[0].id;
        heap_remove(&patrol->merge_times, region);
        check_region(patrol, region);
    }
    uint32_t count = patrol->suspects->len;
    for (uint32_t i = 0; i < count; i++) {
        region_mut(patrol->pd, ids_at(patrol->suspects, i))->is_suspect = false;
        check_region(patrol, ids_at(patrol->suspects, i));
    }
    g_array_remove_range(patrol->suspects, 0, count);
}

static uint32_t scan_limit(const PdCluster *pd)
{
    return (uint32_t)CLAMP(pd->region_count / REGIONS_PER_BATCH_STEP, SMALLEST_BATCH, LARGEST_BATCH);
}

/* Regions that are made during a lap are suspects, so the lap need not reach them. */
void patrol_continue_lap(Patrol *patrol, bool (*is_sound)(const PdCluster *pd, ShardId region))
{
    for (uint32_t left = scan_limit(patrol->pd); left > 0 && patrol->lap_left > 0; left--, patrol->lap_left--) {
        patrol->cursor = patrol->cursor < patrol->lap_length ? patrol->cursor : 0;
        ShardId region = patrol->cursor++;
        if (is_sound && region_exists(patrol->pd, region) && is_sound(patrol->pd, region))
            pending_list_remove(patrol->pending, region);
        else
            check_region(patrol, region);
    }
}

static void patrol_regions(void *context, uint32_t argument);

/* There is work for the first tick from `from_ns` on that is still to come. */
static void wake_at(Patrol *patrol, SimTime from_ns)
{
    const PdCluster *pd = patrol->pd;
    if (pd->is_scheduled_outside)
        return;
    patrol->woken_ns = pd_now(pd);
    patrol->due_ns = MIN(patrol->due_ns, sim_next_tick(MAX(pd_now(pd), from_ns - 1), pd->settings.patrol_ns));
    SimTime at_ns = patrol->ops->next_tick_ns(pd, patrol->due_ns);
    if (at_ns < queue_due(pd->cluster->queue, patrol->timer))
        queue_reschedule_late(pd->cluster->queue, &patrol->timer, at_ns, TURN_PATROL, patrol_regions, patrol);
}

static void patrol_regions(void *context, G_GNUC_UNUSED uint32_t argument)
{
    Patrol *patrol = context;
    PdCluster *pd = patrol->pd;
    bool is_due = patrol->due_ns <= pd_now(pd);
    if (!is_due && patrol->woken_ns == pd_now(pd)) {
        wake_at(patrol, SIM_NEVER);
        return;
    }
    patrol->due_ns = SIM_NEVER;
    g_array_set_size(patrol->candidates, bits_words(pd->stores->len));
    g_array_set_size(patrol->awaited, patrol->candidates->len);
    pending_list_retry(patrol->pending, pd, check_region, patrol);
    check_suspect_regions(patrol);
    patrol->ops->walk(patrol, is_due);
    pd->checker_hold = pending_list_hold(patrol->pending, pd);
    snapshots_report_hold(pd);
    bool has_more = patrol->lap_left > 0 || patrol->suspects->len > 0;
    wake_at(patrol, has_more ? 0 : pending_list_next_token_ns(patrol->pending, pd));
    if (patrol->merge_times.count > 0)
        wake_at(patrol, patrol->merge_times.entries[0].key);
}

static SimTime every_tick(const PdCluster *pd, G_GNUC_UNUSED SimTime due_ns)
{
    return sim_next_tick(pd_now(pd), pd->settings.patrol_ns);
}

/* A tick with work leaves the walk out, as that would take regions ahead of their turn. */
static void walk_without_end(Patrol *patrol, bool was_due)
{
    uint32_t regions = patrol->pd->regions->len;
    patrol->walks_on = true;
    for (uint32_t i = 0; !was_due && i < MIN(scan_limit(patrol->pd), regions); i++) {
        ShardId region = patrol->walk_cursor++ % regions;
        if (!pending_list_contains(patrol->pending, region))
            check_region(patrol, region);
    }
    patrol->walks_on = false;
    patrol_continue_lap(patrol, NULL);
}

const PatrolOps plain_patrol_ops = { every_tick, walk_without_end };

void patrol_start_lap(Patrol *patrol)
{
    patrol->lap_left = patrol->lap_length = patrol->pd->regions->len;
    wake_at(patrol, 0);
}

static void add_suspect(Patrol *patrol, ShardId region)
{
    if (region_at(patrol->pd, region)->is_suspect)
        return;
    ids_add(patrol->suspects, region);
    region_mut(patrol->pd, region)->is_suspect = true;
    wake_at(patrol, 0);
}

void patrol_suspect(Patrol *patrol, ShardId id)
{
    const PdCluster *pd = patrol->pd;
    /* The first lap, or the end of its operator, will bring it here. */
    if (!pd->cluster->begun || is_taken(pd, id))
        return;
    add_suspect(patrol, id);
    const ShardId neighbours[] = { region_at(pd, id)->before, region_at(pd, id)->after };
    for (size_t i = 0; pd->settings.merge_limit > 0 && i < G_N_ELEMENTS(neighbours); i++)
        if (region_exists(pd, neighbours[i]) && check_is_small(pd, neighbours[i]))
            add_suspect(patrol, neighbours[i]);
}

void patrol_forget(Patrol *patrol, ShardId region)
{
    pending_list_remove(patrol->pending, region);
    heap_remove(&patrol->merge_times, region);
}

void patrol_store_changed(Patrol *patrol, unsigned flags)
{
    if (flags & ~(unsigned)(STORE_MANY_PENDING | STORE_MANY_SNAPSHOTS | STORE_UNHEALTHY))
        patrol_start_lap(patrol);
    else
        patrol_slot_freed(patrol);
}

void patrol_slot_freed(Patrol *patrol)
{
    if (pending_list_any(patrol->pending))
        wake_at(patrol, 0);
}

bool patrol_will_act(const Patrol *patrol)
{
    return patrol->due_ns != SIM_NEVER;
}
