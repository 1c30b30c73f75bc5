/* The scheduler of scheduler.h that evens out the stores' hot load (hotScheduler). */
#pragma once

#include "models/pd/schedulers/scheduler.h"

HotScheduler *hot_scheduler_new(void);
void hot_scheduler_free(HotScheduler *scheduler);

/* At each store heartbeat, after the hot cache. */
void hot_scheduler_tick(Pd *pd);
/* Something that a search reads has changed, so one that failed is worth repeating. */
void hot_scheduler_forget_results(Pd *pd);
/* Those flags of some store have changed. */
void hot_scheduler_store_changed(Pd *pd, unsigned flags);
void hot_scheduler_operator_ended(Pd *pd, ShardId region, bool succeeded);
Round hot_scheduler_round(Pd *pd, uint32_t round);
