/* The `_cat` tables, as text or JSON, with or without a header. */
#pragma once

#include "models/import/cell.h"
#include "models/import/dump.h"

typedef struct {
    const char *names; /* the column's name, then its aliases, with spaces between */
    CellKind kind;
    bool may_be_blank;
    bool is_key; /* a table is known by having all of these */
} Column;

enum { TABLE_MAX_KNOWN_COLUMNS = 16, COLUMN_UNKNOWN = -1 };

typedef struct {
    const char *cells[TABLE_MAX_KNOWN_COLUMNS]; /* by the kind's columns; NULL if blank or absent */
    Place place;
    bool has_header;
    bool ends_abruptly; /* the last row of a text that lacks its last line break */
} Row;

typedef bool RowTake(void *context, const Row *row, GError **error);

typedef struct {
    const char *name;
    const Column *columns;
    size_t column_count;
    const char *const *layouts; /* the headers that the API leaves out by default; ends with NULL */
    size_t most_rows;
    bool resembles_prose; /* a sentence with an address in it would fit its default layout */
} TableKind;

typedef struct {
    int passed_over;   /* lines around the table that are not its rows */
    int doubtful_line; /* the first that was taken for a row, but may be a remark; or 0 */
} TableOddities;

/* table.c */
int table_find_column(const TableKind *kind, const char *name);
/* `found` has a bit for each column. */
bool table_has_keys(const TableKind *kind, unsigned found);
bool table_is(const TableKind *kind, const Dump *dump);
/* Counts lines or JSON objects, so there may be fewer. */
bool table_count_rows(const TableKind *kind, const Dump *dump, size_t *rows, GError **error);
bool table_read(const TableKind *kind, const Dump *dump, RowTake *take, void *context, TableOddities *oddities,
                GError **error);

/* table_text.c */
bool table_text_is(const TableKind *kind, const Dump *dump);
bool table_text_read(const TableKind *kind, const Dump *dump, RowTake *take, void *context, TableOddities *oddities,
                     GError **error);

/* table_json.c */
bool table_json_is(const TableKind *kind, const Dump *dump);
bool table_json_read(const TableKind *kind, const Dump *dump, RowTake *take, void *context, GError **error);
