/* Splits the text of a CSV file into cells. */
#pragma once

#include "sim/util/arena.h"
#include "sim/util/source_location.h"

typedef struct {
    const char *at; /* in valid UTF-8 that ends with a zero */
    char separator;
    SourceLocation next; /* of `at`; a column is a cell's number */
} Csv;

/* At the start of the text, with no separator yet. Fails if the text is too large or not UTF-8. It borrows `path`. */
bool csv_open(Csv *csv, const char *text, size_t length, const char *path, GError **error);
/* Replaces `cells` with the next row's, trimmed, less the empty ones at its end. False, with an error, on a quote
 * that is not closed. */
bool csv_read_row(Csv *csv, Arena *arena, GPtrArray *cells, GError **error);
/* Goes to the next line, whatever quotes this one has. */
void csv_skip_line(Csv *csv);
