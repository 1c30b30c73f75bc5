/* Skips: copying the whole allocation for each computation of the desired balance, and adding up its sizes anew.
 * Safe because: one scratch copy is kept, and each shard that is stale in it is copied again, through the changes that
 * its counts and caches follow. Bytes and loads add up exactly, in any order.
 * Invalidated by: for a shard, any change to it or its index, on either side. For the whole copy, a
 * change to the nodes, to the settings or to which disks answer, and the beginning of time.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"
#include "sim/util/dirty_set.h"

typedef struct {
    RoutingAllocation *scratch; /* NULL if it must be made anew */
    bool begun;                 /* the cluster, when that was made */
    DirtySet stale;             /* shards */
    DirtySet changed_indices;
    DirtySet unweighed_indices; /* their sums in the model are out of date */
    uint32_t sized_indices;     /* how many the model has room for */
    DirtySet growing;           /* shards */
    GArray *grown;              /* those of them whose sizes are to be copied again */
    GArray *copied;             /* Copied, by shard */
    SimTime sized_ns;           /* when the growing shards were last looked at */
} Mirror;

Mirror mirror_new(void);
void mirror_free(Mirror *mirror);
void mirror_drop(Mirror *mirror);

/* Lists the shards that have grown, but for those that weigh their forecast. If the copy has to be made anew, all
 * shards are stale. */
void mirror_find_stale(Mirror *mirror, const RoutingAllocation *allocation);
/* Until it is next copied, the shard is listed whenever it has grown. */
void mirror_watch_size(Mirror *mirror, ShardId shard);
/* Copies the stale shards, which stay listed, the sizes of the grown ones and the disks. The copy's list of unassigned
 * copies is left empty. */
void mirror_refresh(Mirror *mirror, const RoutingAllocation *allocation);

/* For RoutingObserver, and for AllocatorOps.build_model. */
void mirror_sizes_replaced(Mirror *mirror, ShardId shard, int sign);
void mirror_weigh_indices(Mirror *mirror);
