#include "models/pd/checker/patrol.h"

#include "models/cluster/actions.h"
#include "models/pd/checker/checker.h"
#include "models/pd/core/observers.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/core/store_bits.h"
#include "models/pd/fast/waiting.h"
#include "models/pd/operator/operator.h"
#include "sim/kernel/heap.h"

enum { REGIONS_PER_BATCH_STEP = 1024, SMALLEST_BATCH = 128, LARGEST_BATCH = 8192 };

struct Patrol {
    RegionPlacer *place;
    Timer timer;
    SimTime needed_ns; /* the next tick that has work to do */
    SimTime woken_ns;  /* a change is first seen by the tick after its instant */
    bool idles;        /* in a batch that only a PD that never rests takes */
    GArray *suspects;
    uint32_t cursor, lap_length, lap_left, idle_cursor;
    Heap merge_times;
    Waiting *waiting;
    GArray *candidates, *awaited; /* scratch for a Check */
};

Patrol *patrol_new(RegionPlacer *place)
{
    Patrol *patrol = g_new(Patrol, 1);
    *patrol = (Patrol){ .place = place,
                        .needed_ns = SIM_NEVER,
                        .suspects = ids_new(),
                        .waiting = waiting_new(),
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
    waiting_free(patrol->waiting);
    g_free(patrol);
}

static uint32_t missing_voters(const Pd *pd, ShardId region)
{
    uint32_t missing = rules_of(pd, region)->voters;
    EACH_PEER (pd, region, peer)
        missing -= missing > 0 && !peer->learner;
    return missing;
}

/* Only the want of a voter may take a region from its operator. */
static bool is_taken(const Pd *pd, ShardId region)
{
    const Operator *op = operator_of(pd, region);
    return op && (op->priority >= PRIORITY_HIGH || missing_voters(pd, region) == 0);
}

static void hold_back(Pd *pd, const Fit *fit, Check *check, bool has_plan)
{
    /* The next idle batch looks again. A place on the list would only change the order of the draws from it. */
    if (pd->patrol->idles)
        return;
    Need need = { .urgency = MIN(missing_voters(pd, fit->region), URGENCIES - 1),
                  .is_merge = has_plan && check->builder.kind == KIND_MERGE,
                  .giver = has_plan ? ID_NONE : check->giver,
                  .giver_cost = WHOLE_TOKEN,
                  .giver_filtered = !has_plan,
                  .candidates = has_plan ? check->candidates : check->awaited };
    for (uint32_t i = 0; has_plan && i < check->builder.count; i++)
        if (check->builder.steps[i].kind == STEP_REMOVE)
            need.giver = check->builder.steps[i].store;
    Shortage shortage = has_plan ? operator_shortage(pd, &check->builder) : (Shortage){ .store = ID_NONE };
    if (shortage.store != ID_NONE && shortage.kind == REMOVE_PEER)
        need.giver = shortage.store;
    if (has_plan && need.giver != ID_NONE)
        need.giver_cost = store_cost(pd, need.giver, REMOVE_PEER, region_at(pd, fit->region)->size_mib);
    bool lacks_target = shortage.store != ID_NONE && shortage.kind == ADD_PEER;
    if (lacks_target) {
        memset(check->candidates, 0, pd->patrol->candidates->len * sizeof(uint64_t));
        bits_add(check->candidates, shortage.store);
    }
    if (lacks_target || (has_plan ? check->target != ID_NONE : check->awaits_target))
        need.words = pd->patrol->candidates->len;
    waiting_add(pd->patrol->waiting, pd, fit->region, &need);
}

static const char *reason_for(Pd *pd, const Check *check)
{
    if (check->target == ID_NONE)
        return log_reason(pd->cluster, "%s: %s", check->checker, check->purpose);
    return log_reason(pd->cluster, "%s: %s; the target's region score, %.0f, is the lowest among the best isolated",
                      check->checker, check->purpose, store_region_score(pd, store_at(pd, check->target), 0));
}

static bool submit(Pd *pd, const Fit *fit, Check *check)
{
    if (!waiting_has_slot(pd, check->builder.kind == KIND_MERGE) ||
        operator_shortage(pd, &check->builder).store != ID_NONE) {
        hold_back(pd, fit, check, true);
        return false;
    }
    bool started = operator_submit(pd, &check->builder, reason_for(pd, check));
    if (started && check->new_leader != ID_NONE)
        store_at(pd, check->new_leader)->times_chosen_to_lead++;
    return started;
}

/* True if the region got an operator. */
static bool check_region(Pd *pd, ShardId id)
{
    Patrol *patrol = pd->patrol;
    const Region *region = region_at(pd, id);
    if (!region_exists(pd, id))
        return false;
    waiting_remove(patrol->waiting, pd, id);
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
        return submit(pd, &fit, &check);
    if (check.waits) {
        hold_back(pd, &fit, &check, false);
        return false;
    }
    if (pd->settings.merge_limit > 0 && check_merge(pd, &fit, &check))
        return submit(pd, &fit, &check);
    if (check.merge_ns != SIM_NEVER)
        heap_set(&patrol->merge_times, (HeapEntry){ check.merge_ns, id, id });
    return false;
}

static void check_suspects(Pd *pd)
{
    Patrol *patrol = pd->patrol;
    while (patrol->merge_times.count > 0 && patrol->merge_times.entries[0].key <= pd_now(pd)) {
        ShardId region = patrol->merge_times.entries[0].id;
        heap_remove(&patrol->merge_times, region);
        check_region(pd, region);
    }
    uint32_t count = patrol->suspects->len;
    for (uint32_t i = 0; i < count; i++) {
        region_at(pd, ids_at(patrol->suspects, i))->suspect = false;
        check_region(pd, ids_at(patrol->suspects, i));
    }
    g_array_remove_range(patrol->suspects, 0, count);
}

static void walk_batch(Pd *pd, bool idles)
{
    Patrol *patrol = pd->patrol;
    uint32_t batch = (uint32_t)CLAMP(pd->region_count / REGIONS_PER_BATCH_STEP, SMALLEST_BATCH, LARGEST_BATCH);
    patrol->idles = idles;
    for (uint32_t i = 0; idles && i < MIN(batch, pd->regions->len); i++) {
        ShardId region = patrol->idle_cursor++ % pd->regions->len;
        if (region_at(pd, region)->waits_in == ID_NONE)
            check_region(pd, region);
    }
    patrol->idles = false;
    /* Regions that are made during a lap are suspects, so the lap need not reach them. */
    for (uint32_t i = 0; i < batch && patrol->lap_left > 0; i++, patrol->lap_left--) {
        patrol->cursor = patrol->cursor < patrol->lap_length ? patrol->cursor : 0;
        check_region(pd, patrol->cursor++);
    }
}

static void tick(void *context, uint32_t argument);

/* The first tick from `from_ns` on that is still to come. */
static void wake_at(Pd *pd, SimTime from_ns)
{
    if (pd->profile->authority)
        return;
    Patrol *patrol = pd->patrol;
    SimTime step_ns = pd->settings.patrol_ns;
    SimTime first_ns = sim_next_tick(MAX(pd_now(pd), from_ns - 1), step_ns);
    patrol->woken_ns = pd_now(pd);
    patrol->needed_ns = MIN(patrol->needed_ns, first_ns);
    SimTime at_ns = pd->profile->never_rests ? sim_next_tick(pd_now(pd), step_ns) : patrol->needed_ns;
    if (at_ns < queue_due(pd->cluster->queue, patrol->timer))
        queue_reschedule_late(pd->cluster->queue, &patrol->timer, at_ns, TURN_PATROL, tick, pd);
}

static void tick(void *context, G_GNUC_UNUSED uint32_t argument)
{
    Pd *pd = context;
    Patrol *patrol = pd->patrol;
    bool idles = patrol->needed_ns > pd_now(pd);
    if (idles && patrol->woken_ns == pd_now(pd)) {
        wake_at(pd, SIM_NEVER);
        return;
    }
    patrol->needed_ns = SIM_NEVER;
    g_array_set_size(patrol->candidates, bits_words(pd->stores->len));
    g_array_set_size(patrol->awaited, patrol->candidates->len);
    waiting_retry(patrol->waiting, pd, check_region);
    check_suspects(pd);
    walk_batch(pd, idles);
    pd->checker_hold = waiting_hold(patrol->waiting, pd);
    NOTIFY(pd->observers->hold_changed, pd);
    wake_at(pd, patrol->lap_left > 0 || patrol->suspects->len > 0 ? 0 : waiting_next_token_ns(patrol->waiting, pd));
    if (patrol->merge_times.count > 0)
        wake_at(pd, patrol->merge_times.entries[0].key);
}

void patrol_start_lap(Pd *pd)
{
    pd->patrol->lap_left = pd->patrol->lap_length = pd->regions->len;
    wake_at(pd, 0);
}

static void add_suspect(Pd *pd, ShardId id)
{
    Region *region = region_at(pd, id);
    if (region->suspect)
        return;
    ids_add(pd->patrol->suspects, id);
    region->suspect = true;
    wake_at(pd, 0);
}

void patrol_suspect(Pd *pd, ShardId id)
{
    const Region *region = region_at(pd, id);
    /* The first lap, or the end of its operator, will bring it here. */
    if (!pd->cluster->begun || is_taken(pd, id))
        return;
    add_suspect(pd, id);
    const ShardId neighbours[] = { region->before, region->after };
    for (size_t i = 0; pd->settings.merge_limit > 0 && i < G_N_ELEMENTS(neighbours); i++)
        if (region_exists(pd, neighbours[i]) && check_is_small(pd, neighbours[i]))
            add_suspect(pd, neighbours[i]);
}

void patrol_forget(Pd *pd, ShardId region)
{
    waiting_remove(pd->patrol->waiting, pd, region);
    heap_remove(&pd->patrol->merge_times, region);
}

void patrol_store_changed(Pd *pd, unsigned flags)
{
    if (flags & ~(unsigned)(STORE_MANY_PENDING | STORE_MANY_SNAPSHOTS | STORE_UNHEALTHY))
        patrol_start_lap(pd);
    else
        patrol_slot_freed(pd);
}

void patrol_slot_freed(Pd *pd)
{
    if (waiting_any(pd->patrol->waiting))
        wake_at(pd, 0);
}

bool patrol_will_act(const Pd *pd)
{
    return pd->patrol->needed_ns != SIM_NEVER;
}
