/* Why no remedy was found. */
#pragma once

#include "analysis/advise/trials.h"

/* The trial that came nearest without doing harm; NULL if none came nearer than doing nothing. */
const Trial *nearest_miss(const Trials *trials);
/* Sentences. `kinds` has a bit for each ChangeKind that was allowed. */
GPtrArray *reasons_for_failure(const Trials *trials, unsigned kinds);
/* Whether the scenario says where every copy lies at time 0. */
bool scenario_is_placed(const Scenario *scenario);
