#include "models/import/imported_cluster.h"

static void node_free(void *item)
{
    PictureNode *node = item;
    json_decref(node->labels);
    json_decref(node->settings);
    json_decref(node->roles);
    g_free(node);
}

static void data_free(void *item)
{
    PictureData *data = item;
    g_array_unref(data->sizes_bytes);
    g_array_unref(data->compression);
    g_array_unref(data->placement);
    json_decref(data->settings);
    json_decref(data->workload);
    g_free(data);
}

ImportedCluster *imported_new(void)
{
    ImportedCluster *imported = g_new(ImportedCluster, 1);
    *imported = (ImportedCluster){
        .nodes = g_ptr_array_new_with_free_func(node_free),
        .data = g_ptr_array_new_with_free_func(data_free),
        .settings = json_object(),
        .events = json_array(),
        .facts = g_ptr_array_new_with_free_func(g_free),
        .assumptions = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .aliases = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref),
        .texts = g_string_chunk_new(1 << 16),
    };
    return imported;
}

void imported_free(ImportedCluster *imported)
{
    g_ptr_array_unref(imported->nodes);
    g_ptr_array_unref(imported->data);
    json_decref(imported->settings);
    json_decref(imported->events);
    g_ptr_array_unref(imported->facts);
    g_ptr_array_unref(imported->assumptions);
    g_ptr_array_unref(imported->notes);
    g_hash_table_unref(imported->aliases);
    g_string_chunk_free(imported->texts);
    g_free(imported);
}

const char *imported_keep(ImportedCluster *imported, const char *text)
{
    return text ? g_string_chunk_insert_const(imported->texts, text) : NULL;
}

PictureNode *imported_add_node(ImportedCluster *imported, const char *name)
{
    PictureNode *node = g_new(PictureNode, 1);
    *node = (PictureNode){ .name = imported_keep(imported, name),
                           .capacity_bytes = NAN,
                           .used_bytes = NAN,
                           .labels = json_object(),
                           .settings = json_object(),
                           .roles = json_array() };
    g_ptr_array_add(imported->nodes, node);
    return node;
}

PictureData *imported_add_data(ImportedCluster *imported, const char *name, unsigned copies)
{
    PictureData *data = g_new(PictureData, 1);
    *data = (PictureData){
        .name = imported_keep(imported, name),
        .copies = copies,
        .sizes_bytes = g_array_new(FALSE, TRUE, sizeof(double)),
        .compression = g_array_new(FALSE, TRUE, sizeof(double)),
        .placement = g_array_new(FALSE, TRUE, sizeof(int)),
        .settings = json_object(),
        .workload = json_object(),
    };
    g_ptr_array_add(imported->data, data);
    return data;
}

const char *imported_alias(ImportedCluster *imported, const char *kind, const char *name)
{
    if (!imported->anonymise)
        return name;
    GHashTable *known = g_hash_table_lookup(imported->aliases, kind);
    if (!known) {
        known = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(imported->aliases, (char *)imported_keep(imported, kind), known);
    }
    const char *alias = g_hash_table_lookup(known, name);
    if (!alias) {
        unsigned number = g_hash_table_size(known) + 1;
        /* Filters on addresses take nothing else. */
        g_autofree char *text = g_str_equal(kind, "ip")
                                    ? g_strdup_printf("10.%u.%u.%u", number >> 16, number >> 8 & 255, number & 255)
                                    : g_strdup_printf("%s-%u", kind, number);
        alias = imported_keep(imported, text);
        g_hash_table_insert(known, (char *)imported_keep(imported, name), (char *)alias);
    }
    return alias;
}

GStrv imported_split_words(const json_t *value)
{
    g_autoptr(GString) text = g_string_new(json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_is_string(json_array_get(value, i)))
            g_string_append_printf(text, ",%s", json_string_value(json_array_get(value, i)));
    g_auto(GStrv) parts = g_strsplit(text->str, ",", -1);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            g_strv_builder_add(words, *part);
    return g_strv_builder_end(words);
}

PlacedCounts imported_count_placed(const ImportedCluster *imported)
{
    PlacedCounts counts = { 0 };
    for (unsigned i = 0; i < imported->data->len; i++) {
        const PictureData *data = imported->data->pdata[i];
        counts.data_sets += data->placement->len > 0;
        counts.shards += data->placement->len > 0 ? data->sizes_bytes->len : 0;
        for (unsigned k = 0; k < data->placement->len; k++)
            counts.copies += !data->rules_give_copies || g_array_index(data->placement, int, k) != PICTURE_NO_NODE;
    }
    return counts;
}

double *imported_placed_bytes(const ImportedCluster *imported)
{
    double *bytes = g_new0(double, imported->nodes->len);
    for (unsigned i = 0; i < imported->data->len; i++) {
        const PictureData *data = imported->data->pdata[i];
        for (unsigned copy = 0; copy < data->placement->len; copy++)
            if (g_array_index(data->placement, int, copy) != PICTURE_NO_NODE)
                bytes[g_array_index(data->placement, int, copy)] +=
                    g_array_index(data->sizes_bytes, double, copy / data->copies);
    }
    return bytes;
}

/* What each takes of a scenario's limits on text and memory, counted in copies. */
enum { SHARD_COST = 3, DATA_SET_COST = 75, MOST_COST = 68000000 };

bool imported_can_place(PlacedCounts counts)
{
    return counts.copies + SHARD_COST * counts.shards + DATA_SET_COST * counts.data_sets <= MOST_COST;
}

bool imported_check_placed(PlacedCounts counts, const char *file, GError **error)
{
    return imported_can_place(counts) ||
           source_location_fail(
               (SourceLocation){ .file = file }, error,
               "past the limit of what a scenario can place: the copies, plus %d for each shard and %d for each "
               "index or table, may come to %d",
               SHARD_COST, DATA_SET_COST, MOST_COST);
}

#define DEFINE_REMARK(function, list)                                                                                  \
    void function(ImportedCluster *imported, const char *format, ...)                                                  \
    {                                                                                                                  \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        g_ptr_array_add(imported->list, g_strdup_vprintf(format, arguments));                                          \
        va_end(arguments);                                                                                             \
    }

DEFINE_REMARK(imported_fact, facts)
DEFINE_REMARK(imported_assume, assumptions)
DEFINE_REMARK(imported_note, notes)
