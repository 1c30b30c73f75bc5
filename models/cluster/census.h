/* The state at the end of a run, written into its record. */
#pragma once

#include "models/cluster/cluster.h"

void census_take(Cluster *cluster, bool with_placement);
