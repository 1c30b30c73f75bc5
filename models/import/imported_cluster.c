#include "models/import/imported_cluster.h"

#include "models/systems.h"
#include "sim/util/each.h"

ImportedCluster *imported_new(void)
{
    Arena *arena = arena_new();
    ImportedCluster *imported = arena_alloc(arena, 1, sizeof *imported);
    *imported = (ImportedCluster){
        .nodes = arena_list(arena),
        .data = arena_list(arena),
        .settings = arena_json(arena, json_object()),
        .policies = arena_json(arena, json_object()),
        .events = arena_json(arena, json_array()),
        .facts = arena_list(arena),
        .assumptions = arena_list(arena),
        .notes = arena_list(arena),
        .unmodelled = arena_json(arena, json_object()),
        .recoveries = recoveries_new(arena),
        .aliases = arena_table(arena),
        .fates = arena_table(arena),
        .texts = arena_own(arena, g_string_chunk_new(1 << 16), (GDestroyNotify)g_string_chunk_free),
        .arena = arena,
    };
    return imported;
}

void imported_free(ImportedCluster *imported)
{
    arena_free(imported->arena);
}

const System *imported_system(const ImportedCluster *imported)
{
    const System *newest = system_named(systems, imported->system);
    return imported->version ? system_at_version(newest, imported->version) : newest;
}

const char *imported_keep(ImportedCluster *imported, const char *text)
{
    return text ? g_string_chunk_insert_const(imported->texts, text) : NULL;
}

ImportedNode *imported_add_node(ImportedCluster *imported, const char *name)
{
    ImportedNode *node = arena_alloc(imported->arena, 1, sizeof(ImportedNode));
    *node = (ImportedNode){ .name = imported_keep(imported, name),
                            .capacity_bytes = NAN,
                            .used_bytes = NAN,
                            .labels = arena_json(imported->arena, json_object()),
                            .settings = arena_json(imported->arena, json_object()),
                            .roles = arena_json(imported->arena, json_array()) };
    g_ptr_array_add(imported->nodes, node);
    return node;
}

ImportedData *imported_add_data(ImportedCluster *imported, const char *name, unsigned copies)
{
    ImportedData *data = arena_alloc(imported->arena, 1, sizeof(ImportedData));
    *data = (ImportedData){
        .name = imported_keep(imported, name),
        .copies = copies,
        .sizes_bytes = arena_array(imported->arena, sizeof(double)),
        .region_ids = arena_array(imported->arena, sizeof(uint64_t)),
        .compression = arena_array(imported->arena, sizeof(double)),
        .placement = arena_array(imported->arena, sizeof(int)),
        .settings = arena_json(imported->arena, json_object()),
        .workload = arena_json(imported->arena, json_object()),
        .lifecycle = arena_json(imported->arena, json_object()),
    };
    g_ptr_array_add(imported->data, data);
    return data;
}

ImportedData *imported_add_stream(ImportedCluster *imported, const char *name)
{
    ImportedData *stream = imported_add_data(imported, name, 1);
    int position = 0;
    while (((ImportedData *)imported->data->pdata[position])->is_stream)
        position++;
    g_ptr_array_insert(imported->data, position, g_ptr_array_remove_index(imported->data, imported->data->len - 1));
    stream->is_stream = true;
    return stream;
}

const char *imported_add_policy(ImportedCluster *imported, const char *name, json_t *policy)
{
    char *stem = g_strcanon(arena_printf(imported->arena, "%.100s", *name ? name : "policy"),
                            G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
    const char *key = stem;
    for (unsigned number = 2; json_object_get(imported->policies, key); number++) {
        if (json_equal(json_object_get(imported->policies, key), policy))
            return imported_keep(imported, key);
        key = arena_printf(imported->arena, "%s-%u", stem, number);
    }
    json_object_set(imported->policies, key, policy);
    return imported_keep(imported, key);
}

const char *imported_alias(ImportedCluster *imported, const char *kind, const char *name)
{
    if (!imported->anonymise)
        return name;
    GHashTable *known = g_hash_table_lookup(imported->aliases, kind);
    if (!known) {
        known = arena_table(imported->arena);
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
    EACH_ELEMENT (value, item)
        if (json_is_string(item))
            g_string_append_printf(text, ",%s", json_string_value(item));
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
    EACH_POINTER (imported->data, const ImportedData, data) {
        counts.data_sets += data->placement->len > 0;
        counts.shards += data->placement->len > 0 ? data->sizes_bytes->len : 0;
        for (unsigned k = 0; k < data->placement->len; k++)
            counts.copies += !data->rules_give_copies || g_array_index(data->placement, int, k) != IMPORTED_NO_NODE;
    }
    return counts;
}

double *imported_placed_bytes(const ImportedCluster *imported)
{
    double *bytes = g_new0(double, imported->nodes->len);
    EACH_POINTER (imported->data, const ImportedData, data)
        for (unsigned copy = 0; !data->is_cached && copy < data->placement->len; copy++)
            if (g_array_index(data->placement, int, copy) != IMPORTED_NO_NODE)
                bytes[g_array_index(data->placement, int, copy)] +=
                    g_array_index(data->sizes_bytes, double, copy / data->copies);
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
           input_error(
               file, error,
               "past the limit of what a scenario can place: the copies, plus %d for each shard and %d for each "
               "index or table, may come to %d",
               SHARD_COST, DATA_SET_COST, MOST_COST);
}
