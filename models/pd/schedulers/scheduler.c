#include "models/pd/schedulers/scheduler.h"

#include "models/pd/core/observers.h"
#include "models/pd/fast/leader_candidates.h"
#include "models/pd/operator/operator.h"
#include "models/pd/schedulers/balance_leader.h"
#include "models/pd/schedulers/balance_region.h"
#include "models/pd/schedulers/evict.h"
#include "models/pd/schedulers/hot_scheduler.h"

typedef enum { BALANCE_REGION, BALANCE_LEADER, EVICT_LEADERS, HOT_REGIONS, LABELS, SCHEDULERS } SchedulerId;

#define BACKOFF 1.3
/* A scheduler that has drawn in vain for this long no longer keeps a run from being settled. */
#define PATIENCE_NS (30 * SIM_MINUTE)

typedef struct {
    Round (*round)(Pd *pd, uint32_t round);
    OperatorKind kind;
    size_t limit; /* the setting's offset */
    SimTime shortest_ns, longest_ns;
    SchedulerKind listed_as; /* SCHEDULER_KINDS if it always runs */
} SchedulerType;

static const SchedulerType types[SCHEDULERS] = {
    [BALANCE_REGION] = { balance_region_round, KIND_REGION, offsetof(PdSettings, region_limit), 10 * SIM_MILLISECOND,
                         5 * SIM_SECOND, SCHEDULER_BALANCE_REGION },
    [BALANCE_LEADER] = { balance_leader_round, KIND_LEADER, offsetof(PdSettings, leader_limit), 10 * SIM_MILLISECOND,
                         5 * SIM_SECOND, SCHEDULER_BALANCE_LEADER },
    [EVICT_LEADERS] = { evict_round, KIND_LEADER, offsetof(PdSettings, leader_limit), 10 * SIM_MILLISECOND,
                        5 * SIM_SECOND, SCHEDULER_KINDS },
    [HOT_REGIONS] = { hot_scheduler_round, KIND_HOT, offsetof(PdSettings, hot_limit), SIM_SECOND,
                      1300 * SIM_MILLISECOND, SCHEDULER_HOT_REGION },
    [LABELS] = { evict_rejected_round, KIND_LEADER, offsetof(PdSettings, leader_limit), 10 * SIM_MILLISECOND,
                 5 * SIM_SECOND, SCHEDULER_LABEL },
};

typedef struct {
    Timer timer;
    SimTime fired_ns, interval_ns;
    bool asleep, hopeful;
} Loop;

struct Schedulers {
    Loop loops[SCHEDULERS];
};

Schedulers *schedulers_new(void)
{
    Schedulers *schedulers = g_new0(Schedulers, 1);
    for (SchedulerId id = 0; id < SCHEDULERS; id++)
        schedulers->loops[id] = (Loop){ .interval_ns = types[id].shortest_ns, .asleep = true };
    return schedulers;
}

void schedulers_free(Schedulers *schedulers)
{
    g_free(schedulers);
}

void schedulers_reset(Pd *pd)
{
    balance_region_reset(pd);
    leader_candidates_reset(pd->candidates);
}

void schedulers_region_changed(Pd *pd, ShardId region)
{
    balance_region_follow(pd, region);
    leader_candidates_follow(pd, region);
    if (pd->cluster->begun)
        schedulers_wake(pd);
}

/* The data lies at time 0 as the balancers left it before they were stopped. */
static bool is_running(const Pd *pd, SchedulerId id)
{
    SchedulerKind kind = types[id].listed_as;
    return !pd->cluster->begun ||
           (!pd->settings.halted && (kind == SCHEDULER_KINDS || settings_run_scheduler(&pd->settings, kind)));
}

static bool is_allowed(const Pd *pd, SchedulerId id)
{
    return is_running(pd, id) &&
           operators_running(pd, types[id].kind) < G_STRUCT_MEMBER(int, &pd->settings, types[id].limit);
}

static void fire(void *context, uint32_t turn);

static void set_timer(Pd *pd, SchedulerId id, SimTime at_ns)
{
    if (pd->profile->authority)
        return;
    pd->schedulers->loops[id].asleep = false;
    queue_reschedule_late(pd->cluster->queue, &pd->schedulers->loops[id].timer, at_ns, TURN_SCHEDULERS + id, fire, pd);
}

static Round try_rounds(Pd *pd, SchedulerId id, uint32_t first)
{
    Round result = ROUND_MISSED;
    for (uint32_t round = 0; round < ROUNDS && result == ROUND_MISSED; round++)
        result = types[id].round(pd, first + round);
    return result;
}

static void fire(void *context, uint32_t turn)
{
    Pd *pd = context;
    SchedulerId id = turn - TURN_SCHEDULERS;
    Loop *loop = &pd->schedulers->loops[id];
    bool backed_off = loop->interval_ns == types[id].longest_ns;
    bool rests = !is_allowed(pd, id);
    loop->fired_ns = pd_now(pd);
    if (id == BALANCE_REGION)
        balance_region_note_backoff(pd, backed_off);
    if (!rests) {
        Round result = try_rounds(pd, id, 0);
        loop->hopeful = result != ROUND_NOTHING;
        loop->interval_ns = result == ROUND_FOUND
                                ? types[id].shortest_ns
                                : MIN(types[id].longest_ns, (SimTime)((double)loop->interval_ns * BACKOFF));
        rests = backed_off && result == ROUND_NOTHING;
    } else if (id == BALANCE_REGION) {
        pd->balancer_hold = is_running(pd, id) && pd->settings.region_limit > 0 && loop->hopeful
                                ? "schedule.region-schedule-limit"
                                : NULL;
    }
    if (id == BALANCE_REGION)
        NOTIFY(pd->observers->hold_changed, pd);
    loop->asleep = rests && !pd->profile->never_rests;
    if (!loop->asleep)
        set_timer(pd, id, pd_now(pd) + loop->interval_ns);
}

void schedulers_wake(Pd *pd)
{
    for (SchedulerId id = 0; id < SCHEDULERS; id++) {
        const Loop *loop = &pd->schedulers->loops[id];
        if (!loop->asleep || (!is_allowed(pd, id) && !pd->profile->never_rests))
            continue;
        SimTime missed = (MAX(pd_now(pd) - 1, loop->fired_ns) - loop->fired_ns) / loop->interval_ns;
        set_timer(pd, id, loop->fired_ns + (missed + 1) * loop->interval_ns);
    }
}

bool schedulers_will_act(const Pd *pd)
{
    for (SchedulerId id = 0; id < SCHEDULERS; id++)
        if (pd->schedulers->loops[id].hopeful && is_allowed(pd, id) && pd_now(pd) - pd->last_change_ns < PATIENCE_NS)
            return true;
    return false;
}

void schedulers_settle(Pd *pd)
{
    enum { FRUITLESS_FIRINGS = 30 };
    /* Regions larger than the margin can bounce for ever. */
    uint32_t most_firings = (uint32_t)MIN(4 * pd->region_count + 100, UINT32_MAX / ROUNDS);
    for (SchedulerId id = 0; id <= BALANCE_LEADER; id++) {
        uint32_t fruitless = 0;
        for (uint32_t firing = 0; firing < most_firings && fruitless < FRUITLESS_FIRINGS && is_allowed(pd, id);
             firing++)
            fruitless = try_rounds(pd, id, firing * ROUNDS) == ROUND_FOUND ? 0 : fruitless + 1;
    }
}
