/* Skips: in the computation of the desired balance, resuming and reading the shards that would come out as they did
 * last time.
 * Safe because: what resuming does to a shard follows from its own copies, its last result and the cluster info. Other
 * shards have a part only through limits on copies, the order of arrival and disks that overflow, each of which is
 * ruled out or reproduced. So a shard that the rounds left alone is still as resuming would leave it.
 * Invalidated by: for a shard, what makes it stale in mirror.h, a new result, and an unassigned copy that takes part.
 * For all that resuming has changed, a change to any index. A new cluster info spares the shards whose copies only
 * jumped to their desired nodes, as long as the disks have room for them.
 */
#pragma once

#include "models/elasticsearch/fast/desired/disk_ledger.h"
#include "models/elasticsearch/fast/desired/mirror.h"
#include "models/elasticsearch/fast/desired/strays.h"

typedef struct KeptBalance {
    Mirror mirror;
    Strays strays;
    DiskLedger ledger;
    DirtySet jumped;        /* the shards that hold while the indices stay as they are, and the disks have room */
    DirtySet resumed;       /* those that hold for this cluster info alone */
    DirtySet redone;        /* those that do not hold past this computation */
    const DirtySet *noting; /* which of these a shard joins when the computation changes it; or NULL */
    bool resumed_apart;     /* no shard had a part in how another was resumed */
} KeptBalance;

KeptBalance *kept_balance_new(void);
void kept_balance_free(KeptBalance *kept);
void kept_balance_compute(KeptBalance *kept, RoutingAllocation *allocation, Layout *result);

/* For RoutingObserver. */
static inline void kept_balance_shard_changing(KeptBalance *kept, const RoutingAllocation *allocation, ShardId shard)
{
    if (!allocation->simulates) {
        dirty_set_add(&kept->mirror.stale, shard);
        strays_note_shard(&kept->strays, allocation, shard);
    } else if (kept->noting) {
        dirty_set_add(kept->noting, shard);
    }
}

void kept_balance_index_changed(KeptBalance *kept, const RoutingAllocation *allocation, DataId index);
void kept_balance_disk_charged(KeptBalance *kept, ShardId shard, NodeId node, double bytes);
