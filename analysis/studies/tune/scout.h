/* Chooses the points to run next: those with the greatest expected gain, weighed by their chance of serving. It rules
 * no point out. */
#pragma once

#include "analysis/studies/tune/contenders.h"

typedef struct Scout Scout;

/* Names every point of the grid, unless they are too many for the tuning's runs. */
Scout *scout_new(Contenders *contenders);
void scout_free(Scout *scout);

/* At most `count` loaded Contenders that may beat `best`, and that lack some of the study's seeds. None if it finds
 * none.
 */
GPtrArray *scout_choose(Scout *scout, const Contender *best, size_t count);
