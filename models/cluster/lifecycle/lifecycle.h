/* Data that rolls over, and passes through phases as it ages. */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver lifecycles_observer;

Lifecycles *lifecycles_new(const Scenario *scenario);
void lifecycles_free(Lifecycles *lifecycles);

/* Adds what an entry of `data` with a lifecycle has made by time 0, with its load. The policy is not told. */
void lifecycle_add_first(Cluster *cluster, const DataSpec *spec, uint32_t ordinal);
/* The data set has just been made, from an entry that may have a lifecycle. */
void lifecycle_begin(Cluster *cluster, DataId data);
/* An event has given the data set this load. Of data that rolls over, only the newest takes the writes, and it hands
 * the load on. */
void lifecycle_load_replaced(Cluster *cluster, DataId data, const WorkloadSpec *workload);
/* An event has changed settings of the cluster, and of these DataIds. */
void lifecycles_follow_cluster(Cluster *cluster, SettingList values);
void lifecycles_follow_data(Cluster *cluster, const GArray *data, SettingList values);
/* Some load may have risen. */
void lifecycles_watch_sizes(Cluster *cluster);
/* At the end of an instant: takes the steps that waited for the cluster and need wait no more. False if none did. */
bool lifecycles_go_on(Cluster *cluster);

/* Whether a step is still to come that a run without a duration waits for. */
bool lifecycles_have_timers(const Cluster *cluster);
/* No step is taken from now on. */
void lifecycles_stop(Cluster *cluster);
/* Adds a finding for each kind of step at which data sets are held up. */
void lifecycles_tell_of_waits(const Cluster *cluster, Outcome outcome);
