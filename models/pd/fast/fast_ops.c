#include "models/pd/fast/fast_ops.h"

#include "models/pd/core/region.h"
#include "models/pd/fast/alike_regions.h"
#include "models/pd/fast/far_checks.h"
#include "models/pd/fast/fast_balance_leader.h"
#include "models/pd/fast/fast_balance_region.h"
#include "models/pd/fast/fast_hot_scheduler.h"
#include "models/pd/fast/hot/hot_reports.h"
#include "models/pd/fast/sound_regions.h"
#include "models/pd/fast/tick_jump.h"

enum { ALL_SCHEDULERS = (1U << SCHEDULERS) - 1 };

typedef struct {
    Schedulers *schedulers;
    Scheduling *scheduling;
    unsigned asleep; /* a bit for each SchedulerId */
    ZoneFilter zones;
    HotReports *hot_reports;
    RegionSearch *regions;
    LeaderSearch *leaders;
    HotSearch *hot;
    bool reports_rest; /* the last heartbeat's gave the hot scheduler nothing new, nor will the next */
    FarChecks far_checks;
    TickJump jump;
} Caches;

static void *create(Schedulers *schedulers, Scheduling *scheduling)
{
    Caches *caches = g_new(Caches, 1);
    *caches = (Caches){ .schedulers = schedulers,
                        .scheduling = scheduling,
                        .asleep = ALL_SCHEDULERS,
                        .zones = zone_filter_new(),
                        .hot_reports = hot_reports_new(scheduling),
                        .regions = region_search_new(scheduling, &caches->zones),
                        .leaders = leader_search_new(scheduling),
                        .far_checks = far_checks_new(scheduling->pd) };
    caches->jump = tick_jump_new(scheduling, caches->regions);
    caches->hot = hot_search_new(scheduling, caches->hot_reports, &caches->zones);
    return caches;
}

static void destroy(void *self)
{
    Caches *caches = self;
    zone_filter_clear(&caches->zones);
    hot_reports_free(caches->hot_reports);
    region_search_free(caches->regions);
    leader_search_free(caches->leaders);
    hot_search_free(caches->hot);
    far_checks_clear(&caches->far_checks);
    g_free(caches);
}

static Round schedule(void *self, SchedulerId id, uint32_t first, bool backed_off)
{
    Caches *caches = self;
    Round result = ROUND_MISSED;
    for (uint32_t round = first; round < first + ROUNDS && result == ROUND_MISSED; round++)
        result = id == BALANCE_REGION   ? region_search_round(caches->regions, round, backed_off)
                 : id == BALANCE_LEADER ? leader_search_round(caches->leaders, caches->scheduling->pd, round)
                 : id == HOT_REGIONS    ? hot_search_round(caches->hot, round)
                                        : scheduler_plain_round(caches->scheduling, id, round);
    return result;
}

static void fall_asleep(void *self, SchedulerId id)
{
    Caches *caches = self;
    caches->asleep |= 1U << id;
    if (caches->asleep == ALL_SCHEDULERS && caches->reports_rest)
        tick_jump_prepare(&caches->jump);
}

static void resume(Caches *caches, SchedulerId id)
{
    caches->asleep &= ~(1U << id);
    schedulers_resume(caches->schedulers, id);
}

static void wake(Caches *caches)
{
    for (SchedulerId id = 0; id < SCHEDULERS; id++)
        if (caches->asleep >> id & 1 && scheduler_is_allowed(caches->scheduling->pd, id))
            resume(caches, id);
}

static void follow_load(void *self, ShardId region)
{
    hot_reports_follow_loads(((Caches *)self)->hot_reports, &region, 1);
}

static bool take_reports(void *self)
{
    Caches *caches = self;
    const PdCluster *pd = caches->scheduling->pd;
    bool news = false;
    bool restless = hot_reports_take(caches->hot_reports, &news);
    /* Peers cool off after a change of leader, which only a recent change of some kind can have been. */
    news |= pd_now(pd) - pd->last_change_ns <= 4 * pd->settings.region_heartbeat_ns;
    if (news)
        hot_search_forget(caches->hot);
    caches->reports_rest = !news && !restless;
    wake(caches);
    return restless;
}

static void follow_region(Caches *caches, const PdCluster *pd, ShardId region, bool only_in_size)
{
    zone_filter_follow(&caches->zones, pd, region);
    region_search_follow(caches->regions, region);
    leader_candidates_follow(caches->leaders->candidates, pd, region);
    if (!only_in_size)
        hot_reports_note_region(caches->hot_reports, region);
    if (!only_in_size && region_is_hot(pd, region))
        hot_search_forget(caches->hot);
    if (pd->cluster->begun)
        wake(caches);
}

static bool balance_region_is_off(const PdSettings *settings)
{
    return settings->halted || settings->region_limit == 0 ||
           !settings_run_scheduler(settings, SCHEDULER_BALANCE_REGION);
}

static void reconsider(Caches *caches)
{
    const PdCluster *pd = caches->scheduling->pd;
    region_search_reset(caches->regions);
    caches->zones.rule_sets = ID_NONE;
    hot_reports_stir(caches->hot_reports);
    hot_search_forget(caches->hot);
    /* Once it is halted or turned off, no limit holds it back any more, and it has to fire to say so. */
    if (pd->balancer_hold && caches->asleep >> BALANCE_REGION & 1 && balance_region_is_off(&pd->settings))
        resume(caches, BALANCE_REGION);
}

static void notice(void *self, News news, uint32_t id, unsigned detail)
{
    Caches *caches = self;
    const PdCluster *pd = caches->scheduling->pd;
    region_search_stir(caches->regions);
    switch (news) {
    case NEWS_ANY:
        wake(caches);
        break;
    case NEWS_REGION_CHANGED:
    case NEWS_REGION_RESIZED:
        follow_region(caches, pd, id, news == NEWS_REGION_RESIZED);
        break;
    case NEWS_PEER_REMOVING:
        zone_filter_drop(&caches->zones, pd, id);
        leader_candidates_drop(caches->leaders->candidates, pd, id);
        break;
    case NEWS_STORE_ADDED:
        region_search_add_store(caches->regions);
        leader_search_add_store(caches->leaders);
        break;
    case NEWS_STORE_FLAGGED:
        /* These decide which stores' loads are compared. */
        if (detail & (STORE_ABSENT | STORE_UNHEALTHY | STORE_EVICTED))
            hot_search_forget(caches->hot);
        break;
    case NEWS_NODE_LOST_OR_BACK:
        hot_reports_stir(caches->hot_reports);
        break;
    case NEWS_TABLE_DELETED:
        region_search_reset(caches->regions);
        leader_candidates_reset(caches->leaders->candidates);
        break;
    case NEWS_SETTINGS_CHANGING:
        hot_reports_release(caches->hot_reports);
        break;
    case NEWS_QUOTAS_REFILLED:
        if (id == LEADER_SCORE)
            leader_search_note_refill(caches->leaders);
        else
            region_search_note_refill(caches->regions);
        break;
    case NEWS_RECONFIGURED:
        leader_candidates_reset(caches->leaders->candidates);
        reconsider(caches);
        break;
    case NEWS_STORE_JOINED:
        reconsider(caches);
        break;
    case NEWS_HOT_PEERS:
        hot_reports_note_entry(caches->hot_reports, id, detail);
        if (detail & HOT_REMOVED)
            hot_search_forget(caches->hot);
        break;
    case NEWS_HOT_OPERATOR_ENDED:
        hot_search_forget(caches->hot);
        break;
    }
}

static bool set_check_aside(void *self, ShardId region, SimTime at_ns)
{
    return far_checks_take(&((Caches *)self)->far_checks, region, at_ns);
}

static uint32_t take_in_loads(void *self, const ShardId *regions, uint32_t count)
{
    Caches *caches = self;
    return alike_regions_take_in(&caches->far_checks, caches->hot_reports, regions, count);
}

static void look_ahead(void *self, SimTime next_ns)
{
    Caches *caches = self;
    next_ns = far_checks_release(&caches->far_checks, next_ns);
    tick_jump_take(&caches->jump, caches->asleep == ALL_SCHEDULERS ? next_ns : 0);
}

const SchedulerOps fast_scheduler_ops = { .create = create,
                                          .schedule = schedule,
                                          .follow_load = follow_load,
                                          .take_reports = take_reports,
                                          .destroy = destroy,
                                          .notice = notice,
                                          .sleep = fall_asleep,
                                          .set_check_aside = set_check_aside,
                                          .take_in_loads = take_in_loads,
                                          .look_ahead = look_ahead };

static SimTime when_due(G_GNUC_UNUSED const PdCluster *pd, SimTime due_ns)
{
    return due_ns;
}

static void walk_laps_only(Patrol *patrol, G_GNUC_UNUSED bool was_due)
{
    patrol_continue_lap(patrol, sound_regions_contain);
}

const PatrolOps fast_patrol_ops = { when_due, walk_laps_only };
