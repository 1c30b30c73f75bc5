/* Lower bounds on a run's moves and recovery time. docs/model.md has the argument. */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver bounds_probe;

Bounds *bounds_new(void);
void bounds_free(Bounds *bounds);

/* Fills in the totals. */
void bounds_close(const Cluster *cluster);
