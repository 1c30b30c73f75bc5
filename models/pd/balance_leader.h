/* The scheduler of scheduler.h that evens out the stores' leaders (balanceLeaderScheduler). */
#pragma once

#include "models/pd/scheduler.h"

LeaderSearch *leader_search_new(void);
void leader_search_free(LeaderSearch *search);

Round balance_leader_round(Pd *pd, uint32_t round);
