/* The systems that a scenario can name. */
#pragma once

#include "models/scenario/scenario.h"

/* Ends with NULL. The first is the default. */
extern const System *const systems[];
