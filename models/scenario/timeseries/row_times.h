/* The times of a recording's rows. They are read together, as one row may show what another leaves in doubt. */
#pragma once

#include "sim/util/source_location.h"

typedef struct {
    double time_s;
    const char *text;
    const char *unit; /* from the column's title, or NULL */
    int line, column;
    bool is_untitled;
} RowTime;

/* Sets each `time_s`, counted from `start` as recording_parse has it. There is at least one row. */
bool row_times_read(RowTime *rows, size_t count, const char *file, const char *start, SourceLocation start_location,
                    GError **error);
