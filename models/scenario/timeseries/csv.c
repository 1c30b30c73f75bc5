#include "models/scenario/timeseries/csv.h"

#include <string.h>

#include "models/scenario/timeseries/series.h"

bool csv_open(Csv *csv, const char *text, size_t length, const char *path, GError **error)
{
    *csv = (Csv){ .at = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text, .next = { path, 1, 1 } };
    if (length > RECORDING_MAX_BYTES)
        return input_error(path, error, "larger than the limit of %d MiB", RECORDING_MAX_BYTES >> 20);
    const char *fault = NULL;
    if (g_utf8_validate_len(text, length, &fault))
        return true;
    for (; text < fault; text++)
        csv->next.line += *text == '\n';
    return source_location_fail(csv->next, error, "this is not UTF-8 text; save the file as CSV in UTF-8");
}

static bool read_quoted(Csv *csv, GString *cell)
{
    for (csv->at++; *csv->at; csv->at++) {
        if (*csv->at == '"' && *++csv->at != '"')
            return true;
        csv->next.line += *csv->at == '\n';
        g_string_append_c(cell, *csv->at);
    }
    return false;
}

/* Spreadsheets part thousands with no-break spaces. g_string_replace would move the rest of the cell for each. */
static void make_spaces_plain(GString *cell)
{
    size_t kept = 0;
    for (const char *at = cell->str; *at; at++) {
        size_t width = strncmp(at, "\u00a0", 2) == 0 ? 2 : strncmp(at, "\u202f", 3) == 0 ? 3 : 0;
        cell->str[kept++] = (char)(width ? ' ' : *at);
        at += width ? width - 1 : 0;
    }
    g_string_truncate(cell, kept);
}

void csv_skip_line(Csv *csv)
{
    csv->at += strcspn(csv->at, "\r\n");
    csv->at += *csv->at == '\r';
    csv->at += *csv->at == '\n';
    csv->next.line++;
    /* Files that were joined keep their byte-order marks. */
    csv->at += strncmp(csv->at, "\ufeff", strlen("\ufeff")) == 0 ? strlen("\ufeff") : 0;
}

bool csv_read_row(Csv *csv, Arena *arena, GPtrArray *cells, GError **error)
{
    const char ends[] = { csv->separator, '\r', '\n', '\0' };
    g_autoptr(GString) cell = g_string_new(NULL);
    g_ptr_array_set_size(cells, 0);
    guint filled = 0;
    for (bool goes_on = true; goes_on; csv->at += goes_on) {
        SourceLocation start = { csv->next.file, csv->next.line, (int)cells->len + 1 };
        g_string_truncate(cell, 0);
        csv->at += strspn(csv->at, " ");
        if (*csv->at == '"' && !read_quoted(csv, cell))
            return source_location_fail(start, error, "this quote is never closed");
        size_t length = strcspn(csv->at, ends);
        g_string_append_len(cell, csv->at, (gssize)length);
        csv->at += length;
        make_spaces_plain(cell);
        const char *text = cell->len ? arena_trimmed(arena, cell->str, cell->len) : "";
        g_ptr_array_add(cells, (char *)text);
        filled = *text ? cells->len : filled;
        goes_on = *csv->at == csv->separator;
    }
    g_ptr_array_set_size(cells, (int)filled);
    csv_skip_line(csv);
    return true;
}
