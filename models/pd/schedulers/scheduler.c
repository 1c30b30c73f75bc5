#include "models/pd/schedulers/scheduler.h"

#include "models/pd/operator/operator.h"
#include "models/pd/schedulers/balance_leader.h"
#include "models/pd/schedulers/balance_region.h"
#include "models/pd/schedulers/balancer.h"
#include "models/pd/schedulers/evict.h"
#include "models/pd/schedulers/hot_scheduler.h"
#include "models/pd/tikv/snapshot.h"

#define BACKOFF 1.3
/* A scheduler that has drawn in vain for this long no longer keeps a run from being settled. */
#define PATIENCE_NS (30 * SIM_MINUTE)

typedef struct {
    Schedule *schedule;
    OperatorKind kind;
    size_t limit; /* the setting's offset */
    SimTime shortest_ns, longest_ns;
    unsigned listed_as; /* a bit for each SchedulerKind; none for evict-leader, which exists while it names a store */
} SchedulerType;

static const SchedulerType types[SCHEDULERS] = {
    [BALANCE_REGION] = { balance_region_schedule, KIND_REGION, offsetof(PdSettings, region_limit), 10 * SIM_MILLISECOND,
                         5 * SIM_SECOND, 1U << SCHEDULER_BALANCE_REGION },
    [BALANCE_LEADER] = { balance_leader_schedule, KIND_LEADER, offsetof(PdSettings, leader_limit), 10 * SIM_MILLISECOND,
                         5 * SIM_SECOND, 1U << SCHEDULER_BALANCE_LEADER },
    [EVICT_LEADERS] = { evict_leader_schedule, KIND_LEADER, offsetof(PdSettings, leader_limit), 10 * SIM_MILLISECOND,
                        5 * SIM_SECOND, 0 },
    [EVICT_AILING] = { evict_ailing_schedule, KIND_LEADER, offsetof(PdSettings, leader_limit), 10 * SIM_MILLISECOND,
                       5 * SIM_SECOND, 1U << SCHEDULER_EVICT_SLOW | 1U << SCHEDULER_EVICT_STOPPING },
    [HOT_REGIONS] = { hot_scheduler_schedule, KIND_HOT, offsetof(PdSettings, hot_limit), SIM_SECOND,
                      1300 * SIM_MILLISECOND, 1U << SCHEDULER_HOT_REGION },
    [LABELS] = { label_schedule, KIND_LEADER, offsetof(PdSettings, leader_limit), 10 * SIM_MILLISECOND, 5 * SIM_SECOND,
                 1U << SCHEDULER_LABEL },
};

typedef struct {
    Timer timer;
    SimTime fired_ns, interval_ns;
    bool hopeful;
} Loop;

struct Schedulers {
    Scheduling scheduling;
    const SchedulerOps *ops;
    void *self;
    Loop loops[SCHEDULERS];
};

Schedulers *schedulers_new(PdCluster *pd, const SchedulerOps *ops)
{
    Schedulers *schedulers = g_new0(Schedulers, 1);
    schedulers->scheduling = (Scheduling){ pd, { g_byte_array_new(), g_byte_array_new() }, hot_scheduler_new() };
    schedulers->ops = ops;
    for (SchedulerId id = 0; id < SCHEDULERS; id++)
        schedulers->loops[id].interval_ns = types[id].shortest_ns;
    schedulers->self = ops->create(schedulers, &schedulers->scheduling);
    return schedulers;
}

void schedulers_free(Schedulers *schedulers)
{
    if (schedulers->ops->destroy)
        schedulers->ops->destroy(schedulers->self);
    for (ScoreKind kind = 0; kind < SCORE_KINDS; kind++)
        g_byte_array_unref(schedulers->scheduling.retry_quotas[kind]);
    hot_scheduler_free(schedulers->scheduling.hot);
    g_free(schedulers);
}

void schedulers_notice(Schedulers *schedulers, News news, uint32_t id, unsigned detail)
{
    if (schedulers->ops->notice)
        schedulers->ops->notice(schedulers->self, news, id, detail);
}

void schedulers_add_store(Schedulers *schedulers)
{
    for (ScoreKind kind = 0; kind < SCORE_KINDS; kind++)
        g_byte_array_append(schedulers->scheduling.retry_quotas[kind], &(uint8_t){ FULL_RETRY_QUOTA }, 1);
    schedulers_notice(schedulers, NEWS_STORE_ADDED, 0, 0);
}

void schedulers_hot_operator_ended(Schedulers *schedulers, ShardId region, bool succeeded)
{
    hot_scheduler_operator_ended(&schedulers->scheduling, region, succeeded);
    schedulers_notice(schedulers, NEWS_HOT_OPERATOR_ENDED, 0, 0);
}

void schedulers_follow_load(Schedulers *schedulers, ShardId region)
{
    schedulers->ops->follow_load(schedulers->self, region);
}

bool schedulers_take_reports(Schedulers *schedulers)
{
    return schedulers->ops->take_reports(schedulers->self);
}

bool schedulers_set_check_aside(Schedulers *schedulers, ShardId region, SimTime at_ns)
{
    return schedulers->ops->set_check_aside && schedulers->ops->set_check_aside(schedulers->self, region, at_ns);
}

uint32_t schedulers_take_in_loads(Schedulers *schedulers, const ShardId *regions, uint32_t count)
{
    return schedulers->ops->take_in_loads ? schedulers->ops->take_in_loads(schedulers->self, regions, count) : 0;
}

void schedulers_look_ahead(Schedulers *schedulers, SimTime next_ns)
{
    if (schedulers->ops->look_ahead)
        schedulers->ops->look_ahead(schedulers->self, next_ns);
}

static unsigned listed_kinds(const PdSettings *settings, SchedulerId id)
{
    return (settings->schedulers ? *settings->schedulers : DEFAULT_SCHEDULERS) & types[id].listed_as;
}

static bool exists(const PdSettings *settings, SchedulerId id)
{
    return id == EVICT_LEADERS ? settings->evicted_stores.count > 0 : listed_kinds(settings, id) != 0;
}

/* The data lies at time 0 as the balancers left it before they were stopped. */
static bool is_running(const PdCluster *pd, SchedulerId id)
{
    return !pd->cluster->begun || (!pd->settings.halted && exists(&pd->settings, id));
}

bool scheduler_is_allowed(const PdCluster *pd, SchedulerId id)
{
    return is_running(pd, id) &&
           operators_running(pd, types[id].kind) < G_STRUCT_MEMBER(int, &pd->settings, types[id].limit);
}

static void fire(void *context, uint32_t turn);

static void set_timer(Schedulers *schedulers, SchedulerId id, SimTime at_ns)
{
    const PdCluster *pd = schedulers->scheduling.pd;
    if (!pd->is_scheduled_outside)
        queue_reschedule_late(pd->cluster->queue, &schedulers->loops[id].timer, at_ns, TURN_SCHEDULERS + id, fire,
                              schedulers);
}

static void fire(void *context, uint32_t turn)
{
    Schedulers *schedulers = context;
    PdCluster *pd = schedulers->scheduling.pd;
    SchedulerId id = turn - TURN_SCHEDULERS;
    Loop *loop = &schedulers->loops[id];
    bool backed_off = loop->interval_ns == types[id].longest_ns;
    bool is_idle = !scheduler_is_allowed(pd, id);
    loop->fired_ns = pd_now(pd);
    if (!is_idle) {
        Round result = schedulers->ops->schedule(schedulers->self, id, 0, backed_off);
        loop->hopeful = result != ROUND_NOTHING;
        loop->interval_ns = result == ROUND_FOUND
                                ? types[id].shortest_ns
                                : MIN(types[id].longest_ns, (SimTime)((double)loop->interval_ns * BACKOFF));
        is_idle = backed_off && result == ROUND_NOTHING;
    } else if (id == BALANCE_REGION) {
        pd->balancer_hold = is_running(pd, id) && pd->settings.region_limit > 0 && loop->hopeful
                                ? "schedule.region-schedule-limit"
                                : NULL;
    }
    if (id == BALANCE_REGION)
        snapshots_report_hold(pd);
    if (is_idle && schedulers->ops->sleep)
        schedulers->ops->sleep(schedulers->self, id);
    else if (exists(&pd->settings, id))
        set_timer(schedulers, id, pd_now(pd) + loop->interval_ns);
}

void schedulers_resume(Schedulers *schedulers, SchedulerId id)
{
    const Loop *loop = &schedulers->loops[id];
    SimTime missed = (MAX(pd_now(schedulers->scheduling.pd) - 1, loop->fired_ns) - loop->fired_ns) / loop->interval_ns;
    set_timer(schedulers, id, loop->fired_ns + (missed + 1) * loop->interval_ns);
}

static bool is_added(const PdCluster *pd, const PdSettings *old, SchedulerId id)
{
    if (id == EVICT_LEADERS)
        return exists(&pd->settings, id) && !evict_leader_keeps_a_store(pd, old);
    return listed_kinds(&pd->settings, id) & ~listed_kinds(old, id);
}

static void start_afresh(Schedulers *schedulers, SchedulerId id)
{
    Scheduling *scheduling = &schedulers->scheduling;
    if (id == BALANCE_REGION || id == BALANCE_LEADER) {
        ScoreKind kind = id == BALANCE_REGION ? REGION_SCORE : LEADER_SCORE;
        memset(scheduling->retry_quotas[kind]->data, FULL_RETRY_QUOTA, scheduling->retry_quotas[kind]->len);
        schedulers_notice(schedulers, NEWS_QUOTAS_REFILLED, kind, 0);
    } else if (id == HOT_REGIONS) {
        hot_scheduler_forget(scheduling->hot);
    }
    schedulers->loops[id].fired_ns = pd_now(scheduling->pd);
    schedulers->loops[id].interval_ns = types[id].shortest_ns;
    schedulers_resume(schedulers, id);
}

/* PD 8.5: Controller.AddScheduler makes a new scheduler with a new timer. A halt, a limit or a scheduler's own
 * configuration leaves both as they are, except that StoreHistoryLoads.UpdateConfig drops the history. */
void schedulers_follow_settings(Schedulers *schedulers, const PdSettings *old)
{
    const PdCluster *pd = schedulers->scheduling.pd;
    for (SchedulerId id = 0; id < SCHEDULERS; id++)
        if (is_added(pd, old, id))
            start_afresh(schedulers, id);
    if (old->hot.history_ns != pd->settings.hot.history_ns ||
        old->hot.history_step_ns != pd->settings.hot.history_step_ns)
        hot_loads_forget_history(schedulers->scheduling.hot->loads);
}

bool schedulers_will_act(const Schedulers *schedulers)
{
    const PdCluster *pd = schedulers->scheduling.pd;
    for (SchedulerId id = 0; id < SCHEDULERS; id++)
        if (schedulers->loops[id].hopeful && scheduler_is_allowed(pd, id) &&
            pd_now(pd) - pd->last_change_ns < PATIENCE_NS)
            return true;
    return false;
}

void schedulers_settle(Schedulers *schedulers)
{
    enum { FRUITLESS_FIRINGS = 30 };
    const PdCluster *pd = schedulers->scheduling.pd;
    /* Regions larger than the tolerant resource can bounce for ever. */
    uint32_t most_firings = (uint32_t)MIN(4 * pd->region_count + 100, UINT32_MAX / ROUNDS);
    for (SchedulerId id = 0; id <= BALANCE_LEADER; id++) {
        uint32_t fruitless = 0;
        for (uint32_t firing = 0;
             firing < most_firings && fruitless < FRUITLESS_FIRINGS && scheduler_is_allowed(pd, id); firing++)
            fruitless = schedulers->ops->schedule(schedulers->self, id, firing * ROUNDS, false) == ROUND_FOUND
                            ? 0
                            : fruitless + 1;
    }
}

Round scheduler_plain_round(Scheduling *scheduling, SchedulerId id, uint32_t round)
{
    return types[id].schedule(scheduling, round);
}

static void *start_all(Schedulers *schedulers, Scheduling *scheduling)
{
    for (SchedulerId id = 0; id < SCHEDULERS; id++)
        schedulers_resume(schedulers, id);
    return scheduling;
}

static Round take_every_round(void *scheduling, SchedulerId id, uint32_t first, G_GNUC_UNUSED bool backed_off)
{
    Round result = ROUND_MISSED;
    for (uint32_t round = first; round < first + ROUNDS && result != ROUND_FOUND; round++)
        result = scheduler_plain_round(scheduling, id, round);
    return result;
}

static void follow_every_entry(void *scheduling, ShardId region)
{
    hot_cache_follow(((Scheduling *)scheduling)->pd, region);
}

static bool take_every_report(void *scheduling)
{
    hot_scheduler_take_reports(scheduling);
    return true;
}

const SchedulerOps plain_scheduler_ops = { .create = start_all,
                                           .schedule = take_every_round,
                                           .follow_load = follow_every_entry,
                                           .take_reports = take_every_report };
