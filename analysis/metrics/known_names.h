/* Whether a name in an `expect` line can occur in a run of a scenario. On a miss, `name->best` is the nearest. */
#pragma once

#include "models/scenario/scenario.h"
#include "sim/util/suggest.h"

/* `words` ends with NULL. */
bool known_word(const char *const *words, Suggestion *name);
bool known_setting(const Scenario *scenario, Suggestion *name);
/* `index` starts as an empty set of texts, and is kept for the next call with these `names`. */
bool known_name(Words names, GHashTable *index, Suggestion *name);

/* Ends with NULL. */
const char *const *known_watermarks(const Scenario *scenario);
