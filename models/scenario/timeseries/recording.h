/* Series over time, from a CSV file as a dashboard exports it. All of a recording lives in the arena that it is given.
 *
 * A long table and a wide one give the same series: a series is labelled with its row's naming cells and then its
 * column's title, so the row "logs,3" under "index,shard,writes" and the column "logs/3 writes" are alike.
 * A file may have several tables, each under its own header.
 */
#pragma once

#include "sim/util/arena.h"
#include "sim/util/source_location.h"

enum { RECORDING_MAX_BYTES = 32 * 1024 * 1024, RECORDING_MAX_VALUES = 2000000, RECORDING_MAX_SERIES = 100000 };

typedef struct {
    double time_s; /* since the start; may be negative */
    const char *text;
    const char *unit; /* from its title or its row, or NULL */
    int line, column;
} Reading;

typedef struct {
    const char *label;
    size_t subject_length;   /* of the label's start, if naming cells or tags gave that; else 0 */
    const char *measurement; /* InfluxDB's, if it may be what the series is of; or NULL */
    const char *unit;        /* of its first reading */
    SourceLocation location; /* of its title, or of the first row that names it; the column is that of its values */
    const Reading *readings; /* at least one, in order of time */
    size_t count;
} RecordedSeries;

typedef struct {
    const RecordedSeries *series; /* at least one */
    size_t count;
    char decimal_mark;       /* 0 if nothing in the file tells */
    bool points_are_decimal; /* even so */
    bool marks_bits;         /* some cell is in Mb/s or the like */
    SourceLocation unread;   /* of a line above a header that holds a number; the line is 0 if none does */
} Recording;

/* Turns a file in UTF-16 into UTF-8, which is what is parsed. */
void recording_decode(GString *text);

/* `start` is the time in the file that is time 0, and `start_place` where it was given. Without one, that is the
 * earliest date, or 0 in a file of offsets. Errors are INPUT_ERRORs. */
const Recording *recording_parse(Arena *arena, const char *text, size_t length, const char *path, const char *start,
                                 SourceLocation start_location, GError **error);

/* If the label ends or starts with `measure`, the rest of it, which may be empty; else NULL. */
const char *recording_subject(Arena *arena, const char *label, const char *measure);

/* Gives the cause of an error but no position, as the parsers of sim/util/units.h do. */
typedef bool ValueParser(const char *text, const void *context, double *value, GError **error);
/* A value for each reading, none negative. `unit` is for bare numbers under a title without one, and may be NULL. */
double *recording_values(Arena *arena, const Recording *recording, const RecordedSeries *series, const char *unit,
                         ValueParser *parse, const void *context, GError **error);
