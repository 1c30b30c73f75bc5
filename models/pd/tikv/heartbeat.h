/* Store heartbeats, and the states that PD reads from them and from their absence.
 *
 * All stores report on one tick. The ticks stop once every average has come to rest and nothing grows, since each
 * would only repeat the last; they start again, in step, at the next change. For steady growth, see fast/tick_jump.h.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

/* Something other than steady growth has changed. */
void heartbeats_note_change(PdCluster *pd);
/* One out of turn, as when a store starts. */
void heartbeat_send(PdCluster *pd, NodeId store);
/* The store has just gone out of reach. */
void heartbeats_cease(PdCluster *pd, NodeId store);
/* At each tick, and when evict-slow-store is added or removed: it takes a slow store, or lets go of one. */
void heartbeats_watch_slow_stores(PdCluster *pd);
/* Whether averages or a store's state may still change by themselves. */
bool heartbeats_unsettled(const PdCluster *pd);
/* What the store would report then, without smoothing, if only steady growth comes between. */
Space heartbeat_space(const PdCluster *pd, NodeId store, SimTime at_ns);
/* The next tick comes then. */
void heartbeats_set_timer(PdCluster *pd, SimTime at_ns);
