/* The scheduler that evens out the stores' hot load (hotScheduler). */
#pragma once

#include "models/pd/schedulers/hot_solver.h"
#include "models/pd/schedulers/round.h"

struct HotScheduler {
    HotLoads *loads;
    GArray *expected;         /* Expected */
    bool may_swap[HOT_TYPES]; /* searchRevertRegions */
};

HotScheduler *hot_scheduler_new(void);
void hot_scheduler_free(HotScheduler *scheduler);

/* Leaves it as a scheduler that has just been added. The stores' smoothed loads are the cluster's, and stay. */
void hot_scheduler_forget(HotScheduler *scheduler);

/* At each store heartbeat: updates the hot cache and the stores' loads. */
void hot_scheduler_take_reports(Scheduling *scheduling);
void hot_scheduler_operator_ended(Scheduling *scheduling, ShardId region, bool succeeded);
Schedule hot_scheduler_schedule;

/* Its parts follow, for fast/. */

/* Drops the expected loads whose time is up. True if there were any. */
bool hot_scheduler_expire(Scheduling *scheduling);
HotType hot_scheduler_pick_type(const PdCluster *pd, uint32_t round);
bool hot_scheduler_is_forbidden(const PdCluster *pd, HotType type);
/* Acts on a finished search. False if that found nothing. */
bool hot_scheduler_conclude(Scheduling *scheduling, const HotSolver *solver);
