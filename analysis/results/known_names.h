/* Whether a name in an `expect` line can occur in a run of a scenario. On a miss, `name->best` is the nearest. */
#pragma once

#include "models/scenario/scenario.h"
#include "sim/suggest.h"

/* `words` ends with NULL. */
bool known_word(const char *const *words, Suggestion *name);
bool known_setting(const Scenario *scenario, Suggestion *name);
bool known_label(const Scenario *scenario, Suggestion *name);
/* Numbered names are made up as they are tried, so the nearest is kept in `texts`. */
bool known_node(const Scenario *scenario, Suggestion *name, GStringChunk *texts);

/* Ends with NULL. */
const char *const *known_watermarks(const Scenario *scenario);
