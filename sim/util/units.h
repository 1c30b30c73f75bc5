/* Quantities as people write and read them, in any locale.
 *
 * A parser's error gives the cause and a suggestion but no position: the caller knows the file and adds it.
 * Results are finite and may be negative; ranges are the caller's to check.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sim/kernel/clock.h"

#define KIB 1024.0
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define TIB (1024 * GIB)

#define UNITS_ERROR (units_error_quark())
GQuark units_error_quark(void);

/* Where a quantity is written decides what its letters mean. Sizes read the same everywhere. */
typedef enum {
    UNITS_PLAIN,      /* a rate in Mb is in bits, and the time 3M is refused: it may be months */
    UNITS_OF_LINK,    /* as that, and 10G and 10GbE are in bits too */
    UNITS_OF_SETTING, /* a real system's own setting, which ignores letter case */
} UnitsDialect;

bool units_parse_rate_in(UnitsDialect dialect, const char *text, double *bytes_s, GError **error);
bool units_parse_time_in(UnitsDialect dialect, const char *text, SimTime *time_ns, GError **error);

bool units_parse_seconds_in(UnitsDialect dialect, const char *text, double *seconds, GError **error);

/* These read UNITS_PLAIN. */
bool units_parse_number(const char *text, double *number, GError **error);
bool units_parse_bytes(const char *text, double *bytes, GError **error);
bool units_parse_rate(const char *text, double *bytes_s, GError **error);
bool units_parse_time(const char *text, SimTime *time_ns, GError **error);
/* "85%" and "0.85" both give 0.85. */
bool units_parse_share(const char *text, double *share, GError **error);

/* Returned by value, so that a call can stand in a printf: units_bytes(size).text. */
typedef struct {
    char text[32];
} Quantity;

Quantity units_bytes(double bytes);   /* "1.5 TiB" */
Quantity units_rate(double bytes_s);  /* "40 MiB/s" */
Quantity units_time(double seconds);  /* "1h 30m", "42s", "350ms" */
Quantity units_percent(double share); /* "92.5%" */
/* For a scenario, which reads it back to the nanosecond: "90m", "61s", "61s500ms". */
Quantity units_exact_time(SimTime time_ns);
/* `format` is printf's, for one double. */
Quantity units_number(const char *format, double number);

typedef struct {
    const char *suffix;
    double size;
} ExactUnit;

/* Rounds to a whole number, and writes that in the first unit that divides it. The last unit's size is 1. */
Quantity units_exact(double amount, const ExactUnit *units);
