/* A disk fills at one computed moment. Writes to its shards then stop, and what is arriving fails. */
#pragma once

#include "models/cluster/cluster.h"

/* Sets that timer again for each node that has changed. Call it after channels_flush. */
void full_disks_watch(Cluster *cluster);
