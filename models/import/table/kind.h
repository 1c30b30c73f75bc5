/* A kind of table: its columns, and what their titles say. */
#pragma once

#include "models/import/table/cell.h"
#include "sim/util/source_location.h"

typedef struct {
    const char *names; /* the column's name, then its aliases, with spaces between */
    CellKind kind;
    bool may_be_blank;
    bool is_key;       /* a table is known by having all of these */
    bool is_main_size; /* without it, a size under another title may be meant as this one */
} Column;

enum { TABLE_MAX_KNOWN_COLUMNS = 16, TABLE_MAX_TITLE_BYTES = 64, COLUMN_UNKNOWN = -1 };

/* What the titles of a table's columns say. It starts zeroed. */
typedef struct {
    unsigned found;                             /* a bit for each of the kind's columns */
    double unit_bytes[TABLE_MAX_KNOWN_COLUMNS]; /* 0: none */
    char unknown_unit[TABLE_MAX_TITLE_BYTES];   /* a title with something else in place of a size's unit */
    char unknown_size[TABLE_MAX_TITLE_BYTES];   /* a title with a unit, of no known column */
} Titles;

typedef struct {
    const char *cells[TABLE_MAX_KNOWN_COLUMNS]; /* by the kind's columns; NULL if blank or absent */
    const double *unit_bytes;                   /* likewise, as their titles give it */
    SourceLocation location;
    bool has_header;
    bool ends_abruptly; /* the last row of a text that lacks its last line break */
} CatRow;

typedef bool RowTake(void *context, const CatRow *row, GError **error);

typedef struct {
    const char *name;
    const Column *columns;
    size_t column_count;
    const char *const *layouts; /* the headers that the API leaves out by default; ends with NULL */
    size_t most_rows;
    bool resembles_prose; /* a sentence with an address in it would fit its default layout */
    bool lists_unassigned;
} TableKind;

int table_find_column(const TableKind *kind, const char *name);
/* `found` has a bit for each column. */
bool table_has_keys(const TableKind *kind, unsigned found);
/* The bytes in a unit such as "GiB", or 0. */
double table_unit_bytes(const char *name);
/* Returns the title's column. */
int table_add_title(const TableKind *kind, const char *title, Titles *titles);
bool table_check_titles(const TableKind *kind, const Titles *titles, SourceLocation location, GError **error);
