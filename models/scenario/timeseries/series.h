/* The series of a recording, as they are read. */
#pragma once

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
