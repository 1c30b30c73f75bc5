/* Finds the header of a table in a recording, and gives each column its job. */
#pragma once

#include "models/scenario/settings.h"
#include "models/scenario/timeseries/csv.h"
#include "models/scenario/timeseries/titles.h"

typedef struct {
    SourceLocation place;
    Title *columns;
    guint count;
    guint time, clock;     /* columns; the clock is `count` if there is none */
    Words defaults;        /* for the empty cells of the first columns */
    SourceLocation unread; /* of a line above it that holds a number; the line is 0 if none does */
} Header;

/* These leave `csv` below the header, with its separator. A row of values on the way there is an error. */
const Header *header_find_first(Csv *csv, Arena *arena, GError **error);
/* NULL without an error if no table starts here: only blank lines, annotations and a title may come before one. */
const Header *header_find_next(Csv *csv, Arena *arena, GError **error);
