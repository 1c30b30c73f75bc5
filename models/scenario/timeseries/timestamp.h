/* Times as dashboards and spreadsheets write them. */
#pragma once

#include "sim/util/source_location.h"

/* A local time is a date without a zone; it is counted as if in UTC. */
typedef enum { TIMESTAMP_RELATIVE, TIMESTAMP_LOCAL, TIMESTAMP_ZONED } TimestampKind;

typedef struct {
    TimestampKind kind;
    double seconds; /* since 1970, unless relative */
} Timestamp;

/* For dates such as 01/02/2026. */
typedef enum { ORDER_UNKNOWN, ORDER_DAY_FIRST, ORDER_MONTH_FIRST } DateOrder;

/* Whether the text has a date's form. It may still be ambiguous, or no real day. */
bool timestamp_is_date(const char *text);
/* The order that this text proves, as 13/02/2026 does. */
DateOrder timestamp_date_order(const char *text);
/* Says that the text is no time, and returns false. */
bool timestamp_refuse(const char *text, SourceLocation location, GError **error);
/* `unit` is that of a bare number, or NULL. */
bool timestamp_parse(const char *text, const char *unit, DateOrder order, SourceLocation location, Timestamp *timestamp,
                     GError **error);
