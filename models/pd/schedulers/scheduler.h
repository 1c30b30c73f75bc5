/* The loop that each of PD's schedulers runs in: a timer that backs off, and up to ten rounds each time that it fires.
 *
 * A scheduler that can be shown to have nothing to do sleeps, and the next change wakes it in step.
 */
#pragma once

#include "models/pd/core/pd.h"

typedef enum {
    ROUND_FOUND,
    ROUND_MISSED,  /* another round's draws might do better */
    ROUND_HELD,    /* none can now, but time alone will change that */
    ROUND_NOTHING, /* none can until something changes */
} Round;

/* A round is told its number, which counts within one firing of the timer. */
enum { ROUNDS = 10 };

Schedulers *schedulers_new(void);
void schedulers_free(Schedulers *schedulers);
/* Stores, labels, rules or settings have changed. */
void schedulers_reset(Pd *pd);
void schedulers_wake(Pd *pd);
void schedulers_region_changed(Pd *pd, ShardId region);
bool schedulers_will_act(const Pd *pd);
/* Before time 0: runs the balancers until they are content. */
void schedulers_settle(Pd *pd);
