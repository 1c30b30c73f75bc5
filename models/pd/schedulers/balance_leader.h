/* The scheduler of scheduler.h that evens out the stores' leaders (balanceLeaderScheduler). */
#pragma once

#include "models/pd/schedulers/scheduler.h"

Round balance_leader_round(Pd *pd, uint32_t round);
