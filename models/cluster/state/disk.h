/* A node's disk space. Use changes steadily between events, so a disk fills at one computed moment. */
#pragma once

#include "models/cluster/cluster.h"

double disk_used(const Cluster *cluster, NodeId id);
double disk_free(const Cluster *cluster, NodeId id);
/* The growth of its shards and what is arriving, as of the last solve. */
double disk_fill_rate(const Cluster *cluster, NodeId id);
/* Writes to the node's shards stop while no more than `bytes` are free. */
void disk_set_reserve(Cluster *cluster, NodeId id, double bytes);

/* For this block alone. */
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
