/* The `_cat` tables, as text or JSON, with or without a header. */
#pragma once

#include "models/import/dump.h"

typedef enum {
    CELL_WORD,
    CELL_TEXT, /* may have spaces */
    CELL_COUNT,
    CELL_NUMBER,
    CELL_SIZE,
    CELL_ADDRESS,
    CELL_ID,
    CELL_PRIREP,
    CELL_STATE,
    CELL_HEALTH,
    CELL_STAR,
} CellKind;

typedef struct {
    const char *names; /* the column's name, then its aliases, with spaces between */
    CellKind kind;
    bool may_be_blank;
    bool is_key; /* a table is known by having all of these */
} Column;

enum { TABLE_MAX_KNOWN_COLUMNS = 16 };

typedef struct {
    const char *cells[TABLE_MAX_KNOWN_COLUMNS]; /* by the kind's columns; NULL if blank or absent */
    Place place;
    bool has_header;
    bool ends_abruptly; /* the last row of a text that lacks its last line break */
} Row;

typedef struct {
    const char *name;
    const Column *columns;
    size_t column_count;
    const char *const *layouts; /* the headers that the API leaves out by default; ends with NULL */
    bool (*take)(void *context, const Row *row, GError **error);
    bool resembles_prose; /* a sentence with an address in it would fit its default layout */
} TableKind;

bool table_is(const TableKind *kind, const Dump *dump);
/* `passed_over` counts the lines below the table that are not its rows. */
bool table_read(const TableKind *kind, const Dump *dump, void *context, int *passed_over, GError **error);
