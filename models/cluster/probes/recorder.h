/* Keeps the record of a run as it goes: counts, stretches of time, moves and what set the pace. */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver recorder_probe;

Recorder *recorder_new(const Cluster *cluster);
void recorder_free(Recorder *recorder);

/* The worst node had this slowdown in each window between the two times, which are past. */
void recorder_slowdown(const Cluster *cluster, SimTime from_ns, SimTime to_ns, double slowdown);

/* Completes the record but for the outcome. After this only findings are added to it. */
void recorder_close(const Cluster *cluster);
void recorder_set_outcome(const Cluster *cluster, Outcome outcome);
