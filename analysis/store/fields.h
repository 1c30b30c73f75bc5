/* The record's structs as named columns. results.h5 and `export` both read these tables.
 *
 * The columns of `totals` are not listed here: they are the rows of `metrics`. */
#pragma once

#include "analysis/metrics/metric_value.h"
#include "models/record/record.h"

typedef enum {
    FIELD_REAL,    /* double */
    FIELD_UINT32,  /* uint32_t */
    FIELD_UINT64,  /* uint64_t */
    FIELD_FLAG,    /* bool */
    FIELD_CHOICE,  /* an enum, named by `choices` */
    FIELD_TEXT,    /* const char * */
    FIELD_INDEX,   /* uint32_t: a row of the `target` table */
    FIELD_DERIVED, /* no member: worked out for readers, and never read back */
} FieldType;

typedef struct RecordTable RecordTable;

typedef struct {
    const char *name;
    FieldType type;
    MetricUnit unit;
    size_t offset;
    const char *const *choices; /* ends with NULL */
    const RecordTable *target;
    double (*derive)(const Record *record, const Sample *sample);
    bool unexported;
    bool optional; /* added after 0.3.0. A real reads as null; a table whose first field is absent, as empty */
    bool sparse;   /* optional, and not written if it would read so anyway */
} RecordField;

typedef struct {
    char *first;
    size_t count;
} RecordRows;

struct RecordTable {
    const char *path;          /* of its group in results.h5 */
    const RecordField *fields; /* ends with one that has no name. In the target of an index, the first names the row */
    size_t row_size;
    size_t offset; /* in Record: of the row's own struct, or of the list of rows */
    enum { ROWS_ONE, ROWS_ARRAY, ROWS_POINTERS, ROWS_NESTED } storage;
};

/* A row of the labels table, which flattens the nodes' lists. */
typedef struct {
    uint32_t node;
    Label label;
} NodeLabel;

/* The tables that the record holds directly, each after the targets of its indices. Ends with NULL. */
const RecordTable *const *record_tables(void);
extern const RecordTable nodes_table, moves_table, placement_table, events_table, cluster_series_table, figures_table;
/* Nested: the rows are within each node, and within each sample. */
extern const RecordTable labels_table, node_series_table;

RecordRows table_rows(const RecordTable *table, const Record *record);
/* Gives an empty table `count` zeroed rows. A table of one row keeps its one. */
RecordRows table_make_rows(const RecordTable *table, Record *record, size_t count);

/* A choice and an index are given by name. An index that is RECORD_NONE is null. */
MetricValue field_value(const RecordField *field, const Record *record, const void *row);
