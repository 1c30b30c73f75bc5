/* What a lifecycle with an `age` has left by time 0. Its steps are played without a cluster, so none has to wait for
 * a move or is refused. */
#pragma once

#include "models/cluster/lifecycle/managed.h"

void past_add_stream(Cluster *cluster, const DataSpec *spec);
void past_add_data(Cluster *cluster, const DataSpec *spec, uint32_t ordinal);
