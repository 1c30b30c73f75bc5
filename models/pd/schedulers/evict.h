/* The schedulers that take every leader off a store: one that is named, slow, or about to stop. */
#pragma once

#include "models/pd/schedulers/round.h"

Schedule evict_leader_schedule;
/* The label scheduler, which takes one leader in a round from a store with a reject-leader label. */
Schedule label_schedule;
