/* Who hears of each change, and in what order. The order is part of the results, as observers set timers. */
#pragma once

#include "models/pd/core/observers.h"

extern const PdObservers pd_observers;
