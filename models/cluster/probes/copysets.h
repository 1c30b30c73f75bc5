/* Counts the distinct sets of nodes that hold a shard at time 0. */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver copysets_probe;
