/* The first moment at which any data node's disk reaches each level that the policy declares. For this block alone.
 *
 * It sets no timers, so it cannot change a run. Disks fill steadily between events, and a crossing is interpolated.
 */
#pragma once

#include "models/cluster/cluster.h"

Watermarks *watermarks_new(void);
void watermarks_free(Watermarks *watermarks);

/* Asks the policy for the levels: at time 0, and whenever settings have changed. */
void watermarks_refresh(Cluster *cluster);
void watermarks_note_use(Cluster *cluster, NodeId id, double used_bytes);
/* The disk's use or growth has changed. `awaited_bytes` are still to come by transfers and merges. */
void watermarks_watch(Cluster *cluster, NodeId id, double used_bytes, double awaited_bytes);
/* Nothing happens until `to_ns`. */
void watermarks_pass_time(Cluster *cluster, SimTime to_ns);
/* The record is complete, and stays as it is. */
void watermarks_close(Cluster *cluster);
