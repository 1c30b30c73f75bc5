/* Plays the scenario's recorded faults. Only the next of them is in the queue. */
#pragma once

#include "models/cluster/cluster.h"

typedef struct FaultReplay FaultReplay;

FaultReplay *fault_replay_new(Cluster *cluster);
void fault_replay_free(FaultReplay *replay);

/* When the last of the faults so far is repaired; 0 without any. */
SimTime fault_replay_last_repair_ns(const FaultReplay *replay);
/* No further fault begins, though those under way are still repaired. */
void fault_replay_stop(FaultReplay *replay);
