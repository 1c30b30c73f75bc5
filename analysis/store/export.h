/* A record's tables as CSV or JSON, in bytes and seconds. */
#pragma once

#include <stdio.h>

#include "analysis/store/fields.h"

typedef enum {
    EXPORT_MOVES,
    EXPORT_NODES,
    EXPORT_CLUSTER,
    EXPORT_PLACEMENT,
    EXPORT_EVENTS,
    EXPORT_FIGURES
} ExportTable;
typedef enum { EXPORT_CSV, EXPORT_JSON } ExportFormat;

/* Indexed by the enums; each ends with NULL. */
extern const char *const export_table_names[];
extern const char *const export_format_names[];
/* By ExportTable. */
extern const RecordTable *const export_tables[];

/* Stops at a write error, which the caller finds with ferror. */
void export_write(const Record *record, ExportTable table, ExportFormat format, FILE *stream);

/* One cell, quoted if need be, that no spreadsheet runs as a formula. */
void export_append_csv_text(GString *line, const char *text);
