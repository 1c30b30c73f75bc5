/* When the checkers look at which region (checker.Controller).
 *
 * A tick retries the pending regions, checks the suspects, which are those that have changed, and takes the next batch
 * of a lap that starts when something concerns them all. PD also walks all regions without end, and so does the plain
 * table below. That walk should find nothing.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

typedef struct Patrol Patrol;

typedef struct PatrolOps {
    /* When to tick next. `due_ns` is the first tick that is known to have work, or SIM_NEVER. */
    SimTime (*next_tick_ns)(const PdCluster *pd, SimTime due_ns);
    /* Ends a tick. `was_due` if it was known to have work. */
    void (*walk)(Patrol *patrol, bool was_due);
} PatrolOps;

extern const PatrolOps plain_patrol_ops;

/* Gives a region without peers its first ones, if it can. No operator could, as the region has no leader. */
typedef void RegionPlacer(PdCluster *pd, ShardId region);

Patrol *patrol_new(PdCluster *pd, const PatrolOps *ops, RegionPlacer *place);
void patrol_free(Patrol *patrol);

void patrol_start_lap(Patrol *patrol);
/* It passes over the regions of which `is_sound` is true, unless that is NULL. */
void patrol_continue_lap(Patrol *patrol, bool (*is_sound)(const PdCluster *pd, ShardId region));
void patrol_suspect(Patrol *patrol, ShardId region);
void patrol_forget(Patrol *patrol, ShardId region);
/* Those flags of some store have changed. */
void patrol_store_changed(Patrol *patrol, unsigned flags);
/* An operator has ended. */
void patrol_slot_freed(Patrol *patrol);
bool patrol_will_act(const Patrol *patrol);
