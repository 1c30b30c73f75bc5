/* The numbers of a recording, whose marks for decimals and thousands depend on where it was saved. */
#pragma once

#include "models/scenario/recording.h"

/* Sets `decimal_mark`. A file that uses both marks for decimals is an error. */
bool numerals_find_decimal_mark(Recording *recording, char separator, GError **error);
