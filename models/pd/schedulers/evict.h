/* The schedulers of scheduler.h that take every leader off a store: one that is named, slow, or about to stop. */
#pragma once

#include "models/pd/schedulers/scheduler.h"

Round evict_round(Pd *pd, uint32_t round);
/* The label scheduler, which takes one leader in a round from a store with a reject-leader label. */
Round evict_rejected_round(Pd *pd, uint32_t round);
