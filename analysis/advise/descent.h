/* The search for one remedy. It adds the change that brings the lines nearest to holding until they hold, and then
 * takes away all that they hold without. */
#pragma once

#include "analysis/advise/trials.h"

/* `kinds` has a bit for each ChangeKind. Adds the Trials that serve to `found`. */
void descend(Trials *trials, unsigned kinds, GPtrArray *found);
