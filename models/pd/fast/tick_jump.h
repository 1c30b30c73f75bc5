/* A jump over the stores' heartbeats while disks do nothing but fill at a steady rate.
 *
 * Skips: all ticks but the last before the next event, which may be a step of load or a split check, and the firings of
 * the schedulers that they would wake.
 * Safe: the statistics of load are at rest, and no store's flags change on the way. Of the schedulers, only
 * balance-region reads free space, and it is proved to stay idle. The average of free space is given the samples that
 * it would still hold. Invalidated by: nothing, as a jump is chosen when the clock is about to move, and ends before
 * anything else happens.
 */
#pragma once

#include "models/pd/fast/fast_balance_region.h"

typedef struct {
    Scheduling *scheduling;
    RegionSearch *regions;
    SimTime due_ns; /* of the tick that is being held back, or SIM_NEVER */
    int64_t reach;  /* the most ticks that the next proof will try for */
} TickJump;

TickJump tick_jump_new(Scheduling *scheduling, RegionSearch *regions);
/* All schedulers sleep, and the hot peers' reports are at rest. Holds the next tick back until the instant ends, so
 * that the run finds the event after it. */
void tick_jump_prepare(TickJump *jump);
/* Nothing else happens before `next_ns`. Sets the timer of a tick that was held back, as late as is safe. */
void tick_jump_take(TickJump *jump, SimTime next_ns);
