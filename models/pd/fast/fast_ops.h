/* The tables that the program runs. They pass each change to the caches of this folder, and let the loops sleep.
 *
 * Skips: the rounds after one that shows the rest to be in vain; a scheduler's timer while it has nothing to do; the
 * patrol's ticks that have no work, and its endless walk.
 * Safe: a draw depends on the time and not on earlier draws, a timer resumes in step, and whatever could give a region
 * a repair makes it a suspect or starts a lap.
 * Invalidated by: any news, which wakes the schedulers.
 */
#pragma once

#include "models/pd/checker/patrol.h"
#include "models/pd/schedulers/scheduler.h"

extern const SchedulerOps fast_scheduler_ops;
extern const PatrolOps fast_patrol_ops;
