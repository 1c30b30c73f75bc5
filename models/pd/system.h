/* TiKV under PD, as a system that a scenario can name. */
#pragma once

#include "models/scenario/scenario.h"

extern const System pd_system;
