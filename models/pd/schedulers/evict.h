/* The schedulers that take every leader off a store: one that is named, slow, or about to stop. */
#pragma once

#include "models/pd/schedulers/round.h"

Schedule evict_leader_schedule;
/* Whether it names a store that it also named under `old`. If not, it went with its last store and is a new one. */
bool evict_leader_keeps_a_store(const PdCluster *pd, const PdSettings *old);
/* evict-slow-store and evict-stopping-store. */
Schedule evict_ailing_schedule;
/* The label scheduler, which takes one leader in a round from a store with a reject-leader label. */
Schedule label_schedule;
