/* The numbers of a recording, whose marks for decimals and thousands depend on where it was saved. */
#pragma once

#include "models/scenario/timeseries/series.h"
#include "sim/util/arena.h"

/* Sets `decimal_mark` and `marks_bits`. A file that uses both marks for decimals is an error. */
bool numerals_find_marks(Recording *recording, char separator, GError **error);

/* Gives the cause of an error but no position, as the parsers of sim/util/units.h do. */
typedef bool ValueParser(const char *text, const void *context, double *value, GError **error);
/* A value for each reading, none negative. `unit` is for bare numbers under a title without one, and may be NULL. */
double *recording_values(Arena *arena, const Recording *recording, const RecordedSeries *series, const char *unit,
                         ValueParser *parse, const void *context, GError **error);
