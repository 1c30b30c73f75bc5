/* When the checkers look at which region (checker.Controller).
 *
 * PD walks all regions without end. Here a lap starts only when something that concerns them all has changed, and goes
 * at PD's pace; a region that changes is looked at on the next tick; and one that is held up, when its hold-up ends.
 */
#pragma once

#include "models/pd/core/pd.h"

/* Gives a region without peers its first ones, if it can. No operator could, as the region has no leader. */
typedef void RegionPlacer(Pd *pd, ShardId region);

Patrol *patrol_new(RegionPlacer *place);
void patrol_free(Patrol *patrol);

void patrol_start_lap(Pd *pd);
void patrol_suspect(Pd *pd, ShardId region);
void patrol_forget(Pd *pd, ShardId region);
/* Those flags of some store have changed. */
void patrol_store_changed(Pd *pd, unsigned flags);
/* An operator has ended. */
void patrol_slot_freed(Pd *pd);
bool patrol_will_act(const Pd *pd);
