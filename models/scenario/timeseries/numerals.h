/* The numbers of a recording, whose marks for decimals and thousands depend on where it was saved. */
#pragma once

#include "models/scenario/timeseries/recording.h"

/* Sets `decimal_mark` and `marks_bits`. A file that uses both marks for decimals is an error. */
bool numerals_find_marks(Recording *recording, char separator, GError **error);
