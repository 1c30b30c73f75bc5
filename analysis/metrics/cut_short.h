/* The figures that a run's end has cut short. Each is only the least that it would have come to, so it meets no upper
 * limit. */
#pragma once

#include "models/record/record.h"
#include "models/scenario/scenario.h"

/* What the run ended in, as "a recovery", if that cut the figure short; else NULL. `key` is a metric's or a tally's. */
const char *cut_short_by(const char *key, const Record *record, const Scenario *scenario);

/* Whether faults, streams or repeating events go on to the end of the duration, however long that is. */
bool scenario_never_rests(const Scenario *scenario);
