/* When a run without a duration gives up, unless the scenario says. */
#pragma once

#include "models/scenario/schema/input.h"
#include "sim/kernel/clock.h"

/* Looks ahead at `events` and `data`, since the limits on what is read depend on it. Reports no error. */
SimTime horizon_by_default(Input root);
