#include "models/import/shard_text.h"

#include "models/import/yaml_text.h"

/* Loading a text takes three times its size for a moment, so a long table is a list of parts. */
enum { NUMBERS_PER_LINE = 8, ROWS_PER_PART = 100000 };

/* Where the rules give the copies, a row leaves out its gaps, but is never empty. */
static unsigned row_length(const ImportedData *data, const int *row)
{
    unsigned length = data->copies;
    while (data->rules_give_copies && length > 1 && row[length - 1] == IMPORTED_NO_NODE)
        length--;
    return length;
}

void shard_text_append_numbers(GString *out, const char *key, const GArray *numbers, unsigned count, bool whole)
{
    if (count == 0)
        return;
    g_string_append_printf(out, "    %s: %s", key, count > 1 ? "[" : "");
    for (unsigned i = 0; i < count; i++) {
        g_string_append(out, i == 0 ? "" : i % NUMBERS_PER_LINE ? ", " : ",\n      ");
        g_string_append_printf(out, whole ? "%.0f" : "%.9g", g_array_index(numbers, double, i));
    }
    g_string_append(out, count > 1 ? "]\n" : "\n");
}

void shard_text_append_ids(GString *out, const ImportedData *data)
{
    const GArray *ids = data->region_ids;
    for (unsigned i = 0; i < ids->len; i++) {
        g_string_append(out, i == 0 ? "    region_ids: [" : i % NUMBERS_PER_LINE ? ", " : ",\n      ");
        g_string_append_printf(out, "%" G_GUINT64_FORMAT "%s", g_array_index(ids, uint64_t, i),
                               i + 1 == ids->len ? "]\n" : "");
    }
}

void shard_text_append_placement(GString *out, const ImportedCluster *imported, const ImportedData *data)
{
    g_string_append(out, "    placement:\n");
    for (unsigned shard = 0; shard < data->sizes_bytes->len; shard++) {
        const int *row = &g_array_index(data->placement, int, shard * data->copies);
        for (unsigned i = 0, length = row_length(data, row); i < length; i++) {
            g_string_append(out, i ? ", " : "      - [");
            if (row[i] == IMPORTED_NO_NODE)
                g_string_append(out, "null");
            else
                yaml_append_text(out, imported_node(imported, (unsigned)row[i])->name);
        }
        g_string_append(out, "]\n");
    }
}

void shard_text_append_table(GString *out, const ImportedData *data)
{
    bool has_parts = data->sizes_bytes->len > ROWS_PER_PART;
    g_string_append(out, has_parts ? "    shard_table:\n" : "    shard_table: |\n");
    for (unsigned shard = 0; shard < data->sizes_bytes->len; shard++) {
        if (has_parts && shard % ROWS_PER_PART == 0)
            g_string_append(out, "    - |\n");
        g_string_append_printf(out, "      %.0f:", g_array_index(data->sizes_bytes, double, shard));
        const int *row = &g_array_index(data->placement, int, shard * data->copies);
        for (unsigned i = 0, length = row_length(data, row); i < length; i++) {
            char number[16] = " -";
            if (row[i] != IMPORTED_NO_NODE)
                g_snprintf(number, sizeof number, " %d", row[i] + 1);
            g_string_append(out, number);
        }
        g_string_append_c(out, '\n');
    }
}

void shard_text_append_nodes(GString *out, const ImportedCluster *imported)
{
    g_string_append(out, "table_nodes:\n");
    for (int node = 0; node < (int)imported->nodes->len; node++) {
        yaml_append_text(g_string_append(out, "  - "), imported_node(imported, (unsigned)node)->name);
        g_string_append_printf(out, "  # %d\n", node + 1);
    }
}
