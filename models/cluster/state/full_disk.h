/* A disk fills at one computed moment. Writes to its shards then stop, and what is arriving fails. */
#pragma once

#include "models/cluster/cluster.h"

/* Calls channels_flush, as the moment follows from the rates, and sets it again for each node that has changed. */
void full_disks_flush_and_watch(Cluster *cluster);
