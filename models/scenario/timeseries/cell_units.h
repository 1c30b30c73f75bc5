/* The unit of a value in a recording. Its cell, its column's title and the scenario may each give a part of it: the
 * amount (GB, ops), the period (/s, per day), or a short count (20.5K). */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether this is a unit of size, of rate, or of requests. */
bool cell_units_is_known(const char *unit);
/* Whether it says how often, as MB/s and Mbps do. */
bool cell_units_has_period(const char *unit);

/* What a cell's letter case shows: Mb/s is from a writer who minds it, and mb/s from one who does not. */
typedef enum { CASE_UNKNOWN = 0, CASE_MARKS_BITS = 1, CASE_ALL_SMALL = 2 } LetterCase;
LetterCase cell_units_letter_case(const char *cell);

typedef struct {
    const char *of_title, *of_scenario; /* may be NULL */
    bool small_b_is_bits;               /* in a cell's kb/s and b/s too */
} OuterUnits;

/* Rewrites a cell that starts with a plain number, so that it has its whole unit and no short count. Returns what is
 * in doubt about it, or NULL. */
const char *cell_units_complete(GString *cell, OuterUnits outer);

/* Reads a rate of bytes or of requests. Errors are as in sim/util/units.h. */
bool cell_units_parse_load(const char *text, double request_bytes, double *bytes_s, GError **error);
