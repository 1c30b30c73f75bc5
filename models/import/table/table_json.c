/* A table asked with format=json, parsed a row at a time. */
#include <string.h>

#include "models/import/table/table.h"

enum { MOST_ROW_BYTES = 1 << 16 };

typedef struct {
    const TableKind *kind;
    RowTake *take;
    void *context;
    GStringChunk *texts;
    size_t rows;
} JsonWalk;

bool table_json_is(const TableKind *kind, const Dump *dump)
{
    if (*dump->json_start != '[')
        return false;
    const char *at = dump->json_start + 1;
    Dump head = { .name = "", .text = at, .length = MIN((size_t)(dump->text + dump->length - at), MOST_ROW_BYTES) };
    g_autoptr(json_t) first = dump_parse_json(&head, &at, NULL);
    Titles titles = { 0 };
    EACH_MEMBER (first, key, value)
        table_add_title(kind, key, &titles);
    return table_has_keys(kind, titles.found);
}

static bool read_cells(const TableKind *kind, json_t *object, GStringChunk *texts, Titles *titles, CatRow *row,
                       GError **error)
{
    EACH_MEMBER (object, key, value) {
        int column = table_add_title(kind, key, titles);
        if (column == COLUMN_UNKNOWN || json_is_null(value))
            continue;
        char number[G_ASCII_DTOSTR_BUF_SIZE] = "?";
        if (json_is_number(value))
            g_ascii_dtostr(number, sizeof number, json_number_value(value));
        char *cell =
            g_strstrip(g_string_chunk_insert(texts, json_is_string(value) ? json_string_value(value) : number));
        if (*cell && kind->columns[column].kind != CELL_ADDRESS && !cell_looks_like(kind->columns[column].kind, cell))
            return source_location_fail(row->location, error, "\"%.80s\" cannot be the %s in %s", cell, key,
                                        kind->name);
        row->cells[column] = *cell ? cell : NULL;
    }
    for (size_t i = 0; i < kind->column_count; i++)
        if (kind->columns[i].is_key && !kind->columns[i].may_be_blank && !row->cells[i])
            return source_location_fail(row->location, error, "the row has no %.*s",
                                        (int)strcspn(kind->columns[i].names, " "), kind->columns[i].names);
    return table_check_titles(kind, titles, row->location, error);
}

static bool read_row(const Dump *dump, const char **at, void *context, GError **error)
{
    JsonWalk *walk = context;
    g_autoptr(json_t) object = dump_parse_json(dump, at, error);
    g_string_chunk_clear(walk->texts);
    /* The API prints the whole table on one line. */
    g_autofree char *where = g_strdup_printf("%s, row %zu", dump->name, ++walk->rows);
    Titles titles = { 0 };
    CatRow row = { .unit_bytes = titles.unit_bytes, .location.file = where, .has_header = true };
    return object && read_cells(walk->kind, object, walk->texts, &titles, &row, error) &&
           walk->take(walk->context, &row, error);
}

bool table_json_read(const TableKind *kind, const Dump *dump, RowTake *take, void *context, GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    const char *at = dump->json_start;
    return dump_each_item(dump, &at, read_row, &(JsonWalk){ kind, take, context, texts, 0 }, error);
}
