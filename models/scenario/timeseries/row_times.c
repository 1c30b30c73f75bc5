#include "models/scenario/timeseries/row_times.h"

#include <math.h>
#include <string.h>

#include "models/scenario/timeseries/timestamp.h"

static const char *const kind_names[] = { [TIMESTAMP_RELATIVE] = "an offset",
                                          [TIMESTAMP_LOCAL] = "a date without a zone",
                                          [TIMESTAMP_ZONED] = "a date with a zone" };

static SourceLocation location_of(const char *file, const RowTime *row)
{
    return (SourceLocation){ file, row->line, row->column };
}

static bool is_bare(const RowTime *row)
{
    return !row->unit && !row->text[strspn(row->text, "0123456789.")];
}

/* Spreadsheets count days since 1900. */
static bool may_be_day_number(const RowTime *earliest)
{
    return earliest->time_s > 36000 && earliest->time_s < 60000 && is_bare(earliest);
}

/* 20260301, with hours, minutes and seconds or without. */
static bool may_be_packed_date(const RowTime *row)
{
    return is_bare(row) &&
           g_regex_match_simple("^20[0-4]\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(([01]\\d|2[0-3])([0-5]\\d){0,2})?$",
                                row->text, 0, 0);
}

static bool check_bare_numbers(const RowTime *earliest, const RowTime *last, TimestampKind kind, const char *file,
                               GError **error)
{
    const char *doubt = NULL;
    if (may_be_day_number(earliest))
        doubt = "a spreadsheet's day? Write dates, or";
    else if (may_be_packed_date(earliest) && may_be_packed_date(last))
        doubt = "a date? Write dates as in 2026-01-31 14:00, or";
    else if (kind == TIMESTAMP_RELATIVE && last->is_untitled && is_bare(last))
        doubt = "a row's number? Add a column of times, or";
    return !doubt ||
           source_location_fail(location_of(file, earliest), error,
                                "\"%s\" is ambiguous: seconds, or %s the title \"time (s)\"", earliest->text, doubt);
}

bool row_times_read(RowTime *rows, size_t count, const char *file, const char *start, SourceLocation start_location,
                    GError **error)
{
    RowTime *end = rows + count, *earliest = rows;
    DateOrder order = ORDER_UNKNOWN;
    for (const RowTime *row = rows; row < end && !order; row++)
        order = timestamp_date_order(row->text);
    Timestamp timestamp = { 0 };
    for (RowTime *row = rows; row < end; row++) {
        TimestampKind kind = timestamp.kind;
        bool repeats = row > rows && row->unit == row[-1].unit && g_str_equal(row->text, row[-1].text);
        if (!repeats && !timestamp_parse(row->text, row->unit, order, location_of(file, row), &timestamp, error))
            return false;
        if (row > rows && timestamp.kind != kind)
            return source_location_fail(location_of(file, row), error, "\"%s\" is %s, but line %d has %s", row->text,
                                        kind_names[timestamp.kind], rows->line, kind_names[kind]);
        row->time_s = timestamp.seconds;
        earliest = row->time_s < earliest->time_s ? row : earliest;
    }
    if (!check_bare_numbers(earliest, end - 1, timestamp.kind, file, error))
        return false;
    Timestamp origin = { timestamp.kind, timestamp.kind == TIMESTAMP_RELATIVE ? 0 : earliest->time_s };
    if (start && !timestamp_parse(start, NULL, ORDER_UNKNOWN, start_location, &origin, error))
        return false;
    if (origin.kind != timestamp.kind)
        return source_location_fail(start_location, error, "the start is %s, but each time in %s is %s",
                                    kind_names[origin.kind], file, kind_names[timestamp.kind]);
    for (RowTime *row = rows; row < end; row++) {
        row->time_s = round((row->time_s - origin.seconds) * 1e3) / 1e3;
        if (fabs(row->time_s) > 100 * 365 * 86400.0)
            return source_location_fail(location_of(file, row), error, "\"%s\" is more than 100 years from the start",
                                        row->text);
    }
    return true;
}
