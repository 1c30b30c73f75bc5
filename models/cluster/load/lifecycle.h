/* Data that rolls over, and passes through phases as it ages. */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver lifecycles_observer;

Lifecycles *lifecycles_new(void);
void lifecycles_free(Lifecycles *lifecycles);

/* Adds what an entry of `data` with a lifecycle has made by time 0, with its load. The policy is not told. */
void lifecycle_add_first(Cluster *cluster, const DataSpec *spec, uint32_t ordinal);
/* The data set has just been made, from an entry that may have a lifecycle. */
void lifecycle_begin(Cluster *cluster, DataId data);
/* An event has given the data set this load. Of data that rolls over, only the newest takes the writes, and it hands
 * the load on. */
void lifecycle_load_replaced(Cluster *cluster, DataId data, const WorkloadSpec *workload);
/* Some load may have risen. */
void lifecycles_watch_sizes(Cluster *cluster);

/* Whether a phase is still to come. */
bool lifecycles_have_timers(const Cluster *cluster);
/* Nothing rolls over or enters a phase from now on. */
void lifecycles_stop(Cluster *cluster);
