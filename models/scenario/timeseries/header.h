/* Finds the header of a table in a recording, and gives each column its job. */
#pragma once

#include "models/scenario/settings.h"
#include "models/scenario/timeseries/csv.h"
#include "models/scenario/timeseries/titles.h"

typedef struct {
    SourceLocation location;
    Title *columns;
    guint count;
    guint time, clock;     /* columns; the clock is `count` if there is none */
    Words defaults;        /* for the empty cells of the first columns */
    SourceLocation unread; /* of a line above it that holds a number; the line is 0 if none does */
} Header;

/* Leaves `csv` below the header, with its separator. A row of values on the way there is an error. After the first
 * table, it is NULL without an error if none starts here: only blank lines, annotations and a title may come before
 * one. */
const Header *header_find(Csv *csv, bool is_first, Arena *arena, GError **error);
