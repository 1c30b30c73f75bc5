/* What the targets that end in a scenario share. */
#pragma once

#include "models/scenario/scenario.h"

/* Loads the text as if from a file of the target's folder. */
Scenario *load_text(const char *text, GError **error);
/* Asserts that the YAML kept in a result loads again, as the same scenario. */
void check_round_trip(const Scenario *scenario);
