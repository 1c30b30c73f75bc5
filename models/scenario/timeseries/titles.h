/* What a column's title says, or a cell that names a series: its job, its unit and its tags. */
#pragma once

#include "sim/util/arena.h"

typedef enum {
    COLUMN_VALUES,
    COLUMN_TIME,
    COLUMN_CLOCK, /* the time of day, after a column of dates */
    COLUMN_SUBJECT,
    COLUMN_SHARD,
    COLUMN_METRIC,
    COLUMN_MEASUREMENT, /* InfluxDB's, which may name the subject, the metric or neither */
    COLUMN_UNIT,
    COLUMN_TAG,     /* tells series apart, and means nothing here */
    COLUMN_TAG_SET, /* index=logs,host=a */
    COLUMN_UNTITLED,
    COLUMN_BOOKKEEPING, /* the exporter's own, such as the bounds of its query */
    COLUMN_ROLES
} ColumnRole;

/* A naming cell with its column's title, or one of the labels in reads{index="logs"}. */
typedef struct {
    const char *key, *value;
    ColumnRole role;
    int rank; /* of several with one role, the lowest counts */
} Tag;

typedef struct {
    const char *written;
    const char *name; /* without unit and tags */
    const char *unit; /* or NULL */
    const Tag *tags;
    size_t tag_count;
    ColumnRole role;
    int rank;
} Title;

/* All of the result is in the arena, or in `text`. */
Title title_of_column(Arena *arena, const char *text);
/* As a title, but it has no role, and brackets that hold no unit stay a part of the name. */
Title title_of_cell(Arena *arena, const char *text);
