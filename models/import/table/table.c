#include "models/import/table/table.h"

#include <string.h>

#include "models/import/table/layout.h"

bool table_is(const TableKind *kind, const Dump *dump)
{
    return dump->json_start ? table_json_is(kind, dump) : dump->layout && dump->layout->kind == kind;
}

bool table_count_rows(const TableKind *kind, const Dump *dump, size_t *rows, GError **error)
{
    size_t most = kind->most_rows;
    *rows = dump_count(dump, dump->json_start ? "{" : "\n", most);
    size_t returns = dump->json_start ? 0 : dump_count(dump, "\r", most);
    *rows = MAX(*rows, returns);
    return *rows <= most || input_error(dump->name, error, "past the limit of %zu rows for %s", most, kind->name);
}

bool table_read(const TableKind *kind, const Dump *dump, RowTake *take, void *context, GError **error)
{
    return dump->json_start ? table_json_read(kind, dump, take, context, error)
                            : table_text_read(dump, take, context, error);
}

char *table_parameter(const TableKind *kind, const char *request, const char *name)
{
    const char *path = request ? strstr(request, kind->name) : NULL;
    if (!path)
        return NULL;
    g_autofree char *url = g_strndup(path, strcspn(path, " \t'\";|"));
    g_auto(GStrv) parts = g_strsplit_set(url, "?&\\", -1);
    for (char **part = parts + 1; *part; part++) {
        size_t length = strcspn(*part, "=");
        if (length == strlen(name) && g_str_has_prefix(*part, name))
            return g_uri_unescape_string(*part + length + ((*part)[length] == '='), NULL);
    }
    return NULL;
}
