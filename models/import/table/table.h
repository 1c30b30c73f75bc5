/* The `_cat` tables, as text or JSON, with or without a header. */
#pragma once

#include "models/import/source/dump.h"
#include "models/import/table/kind.h"

/* table.c */
bool table_is(const TableKind *kind, const Dump *dump);
/* Counts lines or JSON objects, so there may be fewer. */
bool table_count_rows(const TableKind *kind, const Dump *dump, size_t *rows, GError **error);
bool table_read(const TableKind *kind, const Dump *dump, RowTake *take, void *context, GError **error);
/* The value of a parameter with which `request` asks for this table, or NULL. The caller frees it. */
char *table_parameter(const TableKind *kind, const char *request, const char *name);

/* table_text.c */
bool table_text_read(const Dump *dump, RowTake *take, void *context, GError **error);

/* table_json.c */
bool table_json_is(const TableKind *kind, const Dump *dump);
bool table_json_read(const TableKind *kind, const Dump *dump, RowTake *take, void *context, GError **error);
