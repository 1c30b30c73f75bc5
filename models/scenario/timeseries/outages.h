/* A table of outages, from a CSV file with a row for each: what failed, when, and until when. */
#pragma once

#include "models/scenario/timeseries/csv.h"

typedef struct {
    const char *subject;
    SourceLocation location; /* of that cell */
    double start_s, end_s;   /* from time 0; the end is INFINITY if the row has none */
    const char *wipe;        /* the cell, or NULL */
} OutageRow;

typedef struct {
    const char *label; /* the title of the subjects' column, or NULL if they are nodes */
    const char *start; /* the time in the file that is time 0, or NULL */
    const char *date;  /* the same, but only for a file of dates */
    SourceLocation start_location;
} OutageOptions;

/* OutageRows in the file's order, in the arena. `unread` gets the titles of the other columns. Errors are INPUT_ERRORs.
 */
GArray *outages_parse(Arena *arena, Csv csv, const OutageOptions *options, GPtrArray *unread, GError **error);
