/* How the scenario will read the units of a value for a KEY of --set or --vary. A study needs the same numbers. */
#pragma once

#include "sim/util/units.h"

typedef struct {
    UnitsDialect dialect;
    bool is_rate; /* for certain, though 80Mb or 10G alone could be a size */
} KeyUnits;

KeyUnits key_units(const char *key);
/* `name` is a setting's full name. */
UnitsDialect key_units_of_setting(const char *name);
