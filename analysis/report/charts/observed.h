/* Series measured on a real cluster, drawn over the simulated ones. */
#pragma once

#include "analysis/report/report.h"

enum { OBSERVED_MOST_SERIES = 200 };

/* Every node that the file names must be one of `record`'s. `start` is the time in the file that is time 0, or NULL.
 * Errors are INPUT_ERRORs. */
Observed *observed_read(Arena *arena, const char *path, const char *start, const Record *record, GError **error);

/* Adds nothing if `observed` is NULL. */
void observed_add_charts(GPtrArray *charts, const Observed *observed, const LabelledRun *runs, size_t count);
