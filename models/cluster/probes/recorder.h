/* Keeps the record of a run as it goes: counts, stretches of time, moves and what set the pace. */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver recorder_probe;

Recorder *recorder_new(const Cluster *cluster);
void recorder_free(Recorder *recorder);

/* Completes the record but for the outcome. After this only findings are added to it. */
void recorder_close(const Cluster *cluster);
void recorder_set_outcome(const Cluster *cluster, Outcome outcome);
