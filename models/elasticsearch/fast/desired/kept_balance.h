/* Skips: in the computation of the desired balance, resuming and reading the shards that would come out as they did
 * last time.
 * Safe because: what resuming does to a shard follows from its own copies, its last result and the cluster info. Other
 * shards have a part only through limits on copies, the order of arrival and disks that overflow, each of which is
 * ruled out or reproduced. So a shard that the rounds left alone is still as resuming would leave it.
 * Invalidated by: for a shard, what makes it stale in mirror.h, a new result, and an unassigned copy that takes part.
 * For all that resuming has changed, a new cluster info or a change to any index.
 */
#pragma once

#include "models/elasticsearch/fast/desired/mirror.h"
#include "models/elasticsearch/fast/desired/strays.h"

typedef struct {
    ShardId shard;
    NodeId node;
    double bytes;
} Charge;

typedef struct KeptBalance {
    Mirror mirror;
    Strays strays;
    DirtySet resumed;       /* the shards that hold for this cluster info alone */
    DirtySet redone;        /* those that do not hold past this computation */
    const DirtySet *noting; /* which of the two a shard joins when the computation changes it; or NULL */
    GArray *reservations;   /* Charge: see simulation_reserved_for */
    GArray *charges;        /* Charge: what resuming added to the free space */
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
        strays_note_shard(&kept->strays, shard);
    } else if (kept->noting) {
        dirty_set_add(kept->noting, shard);
    }
}

void kept_balance_disk_charged(KeptBalance *kept, Charge charge);
