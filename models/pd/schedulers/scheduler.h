/* The loop that each of PD's schedulers runs in (ScheduleController): a timer that backs off, and up to ten rounds each
 * time that it fires.
 */
#pragma once

#include "models/pd/schedulers/round.h"

typedef enum {
    BALANCE_REGION,
    BALANCE_LEADER,
    EVICT_LEADERS,
    EVICT_AILING, /* evict-slow-store and evict-stopping-store, which share a loop here */
    HOT_REGIONS,
    LABELS,
    SCHEDULERS
} SchedulerId;
typedef struct Schedulers Schedulers;

/* What a cache may have to hear of. The comments name the id and the detail that come with it. */
typedef enum {
    NEWS_ANY,            /* something that a scheduler reads, besides the more exact news of it */
    NEWS_REGION_CHANGED, /* the region */
    NEWS_REGION_RESIZED, /* the region */
    NEWS_PEER_REMOVING,  /* the peer */
    NEWS_STORE_ADDED,
    NEWS_STORE_JOINED,  /* the one that was added has its labels and settings, and the rules know of it */
    NEWS_STORE_FLAGGED, /* no id; the flags */
    NEWS_NODE_LOST_OR_BACK,
    NEWS_TABLE_DELETED,
    NEWS_SETTINGS_CHANGING,
    NEWS_QUOTAS_REFILLED, /* the ScoreKind of the balancer */
    NEWS_RECONFIGURED,    /* labels, rules or settings */
    NEWS_HOT_PEERS,       /* the entry; bits of HotChange */
    NEWS_HOT_OPERATOR_ENDED,
} News;

/* `self` is what `create` returned. */
typedef struct SchedulerOps {
    void *(*create)(Schedulers *schedulers, Scheduling *scheduling);
    /* One firing's rounds, numbered from `first`. `backed_off` if the timer has reached its longest interval. */
    Round (*schedule)(void *self, SchedulerId id, uint32_t first, bool backed_off);
    /* Tells the hot cache of a region whose load, peers or leader have changed since the last store heartbeat. */
    void (*follow_load)(void *self, ShardId region);
    /* Takes the hot peers' reports at a store heartbeat. False if the next would change nothing. */
    bool (*take_reports)(void *self);

    /* The rest may be NULL. */
    void (*destroy)(void *self);
    void (*notice)(void *self, News news, uint32_t id, unsigned detail);
    /* The scheduler can do nothing until something changes, and its timer stays off until schedulers_resume. */
    void (*sleep)(void *self, SchedulerId id);
    /* As PdObservers.check_planned. */
    bool (*set_check_aside)(void *self, ShardId region, SimTime at_ns);
    /* As PdObservers.loads_reported. Only together with set_check_aside. */
    uint32_t (*take_in_loads)(void *self, const ShardId *regions, uint32_t count);
    /* As PolicyType.look_ahead. */
    void (*look_ahead)(void *self, SimTime next_ns);
} SchedulerOps;

/* The rules as upstream has them, with no cache. */
extern const SchedulerOps plain_scheduler_ops;

Schedulers *schedulers_new(PdCluster *pd, const SchedulerOps *ops);
void schedulers_free(Schedulers *schedulers);
void schedulers_add_store(Schedulers *schedulers);
/* The settings have changed from `old`. A scheduler that this adds starts afresh, at its shortest interval. */
void schedulers_follow_settings(Schedulers *schedulers, const PdSettings *old);
void schedulers_notice(Schedulers *schedulers, News news, uint32_t id, unsigned detail);
void schedulers_hot_operator_ended(Schedulers *schedulers, ShardId region, bool succeeded);
void schedulers_follow_load(Schedulers *schedulers, ShardId region);
bool schedulers_take_reports(Schedulers *schedulers);
bool schedulers_set_check_aside(Schedulers *schedulers, ShardId region, SimTime at_ns);
uint32_t schedulers_take_in_loads(Schedulers *schedulers, const ShardId *regions, uint32_t count);
void schedulers_look_ahead(Schedulers *schedulers, SimTime next_ns);
bool schedulers_will_act(const Schedulers *schedulers);
/* Before time 0: runs the balancers until they are content. */
void schedulers_settle(Schedulers *schedulers);

/* For a table of functions: one round of the plain rule. */
Round scheduler_plain_round(Scheduling *scheduling, SchedulerId id, uint32_t round);
/* It is switched on, and under its limit of operators (IsScheduleAllowed). */
bool scheduler_is_allowed(const PdCluster *pd, SchedulerId id);
/* Sets its timer as if that had gone on firing. */
void schedulers_resume(Schedulers *schedulers, SchedulerId id);
