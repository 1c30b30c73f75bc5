#pragma once

#include "sim/util/source_location.h"

/* Finds `typed` among `choices`, which ends with NULL. `what` names the kind of thing in the INPUT_ERROR. */
bool choose(const char *what, const char *typed, const char *const *choices, int *index, GError **error);
