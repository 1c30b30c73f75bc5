#include "models/import/table.h"

int table_find_column(const TableKind *kind, const char *name)
{
    for (size_t i = 0; i < kind->column_count; i++)
        if (cell_is_one_of(kind->columns[i].names, name))
            return (int)i;
    return COLUMN_UNKNOWN;
}

bool table_has_keys(const TableKind *kind, unsigned found)
{
    for (size_t i = 0; i < kind->column_count; i++)
        if (kind->columns[i].is_key && !(found & 1U << i))
            return false;
    return true;
}

bool table_is(const TableKind *kind, const Dump *dump)
{
    return dump->json_start ? table_json_is(kind, dump) : table_text_is(kind, dump);
}

bool table_read(const TableKind *kind, const Dump *dump, RowTake *take, void *context, int *passed_over, GError **error)
{
    size_t rows = dump->json_start ? dump_count(dump, "{") : MAX(dump_count(dump, "\n"), dump_count(dump, "\r"));
    if (rows > kind->most_rows)
        return place_fail((Place){ .file = dump->name }, error, "its %zu rows are past the limit of %zu for %s", rows,
                          kind->most_rows, kind->name);
    return dump->json_start ? table_json_read(kind, dump, take, context, error)
                            : table_text_read(kind, dump, take, context, passed_over, error);
}
