/* A node's disk space. Use changes steadily between events, so a disk fills at one computed moment. */
#pragma once

#include "models/cluster/state/mutable.h"

void disk_add_shard_bytes(Cluster *cluster, NodeId id, double bytes);
void disk_add_growth(Cluster *cluster, NodeId id, double bytes_s);
/* Adds what fits, or takes away what there is, and returns the change. */
double disk_add_other_bytes(Cluster *cluster, NodeId id, double bytes);
/* What the running stages of transfers and merges have yet to write. */
double disk_awaited(const Cluster *cluster, NodeId id);
/* Use peaks just before it falls: call this then. */
void disk_note_peak(Cluster *cluster, NodeId id);
/* Sets the timer for the moment that the disk fills. */
void disk_watch(Cluster *cluster, NodeId id);
