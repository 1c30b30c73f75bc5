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

Picture *picture_new(void)
{
    Picture *picture = g_new(Picture, 1);
    *picture = (Picture){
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
    return picture;
}

void picture_free(Picture *picture)
{
    g_ptr_array_unref(picture->nodes);
    g_ptr_array_unref(picture->data);
    json_decref(picture->settings);
    json_decref(picture->events);
    g_ptr_array_unref(picture->facts);
    g_ptr_array_unref(picture->assumptions);
    g_ptr_array_unref(picture->notes);
    g_hash_table_unref(picture->aliases);
    g_string_chunk_free(picture->texts);
    g_free(picture);
}

const char *picture_keep(Picture *picture, const char *text)
{
    return text ? g_string_chunk_insert_const(picture->texts, text) : NULL;
}

PictureNode *picture_add_node(Picture *picture, const char *name)
{
    PictureNode *node = g_new(PictureNode, 1);
    *node = (PictureNode){ .name = picture_keep(picture, name),
                           .capacity_bytes = NAN,
                           .used_bytes = NAN,
                           .labels = json_object(),
                           .settings = json_object(),
                           .roles = json_array() };
    g_ptr_array_add(picture->nodes, node);
    return node;
}

PictureData *picture_add_data(Picture *picture, const char *name, unsigned copies)
{
    PictureData *data = g_new(PictureData, 1);
    *data = (PictureData){
        .name = picture_keep(picture, name),
        .copies = copies,
        .sizes_bytes = g_array_new(FALSE, TRUE, sizeof(double)),
        .compression = g_array_new(FALSE, TRUE, sizeof(double)),
        .placement = g_array_new(FALSE, TRUE, sizeof(int)),
        .settings = json_object(),
        .workload = json_object(),
    };
    g_ptr_array_add(picture->data, data);
    return data;
}

const char *picture_alias(Picture *picture, const char *kind, const char *name)
{
    if (!picture->anonymise)
        return name;
    GHashTable *known = g_hash_table_lookup(picture->aliases, kind);
    if (!known) {
        known = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(picture->aliases, (char *)picture_keep(picture, kind), known);
    }
    const char *alias = g_hash_table_lookup(known, name);
    if (!alias) {
        unsigned number = g_hash_table_size(known) + 1;
        /* Filters on addresses take nothing else. */
        g_autofree char *text = g_str_equal(kind, "ip")
                                    ? g_strdup_printf("10.%u.%u.%u", number >> 16, number >> 8 & 255, number & 255)
                                    : g_strdup_printf("%s-%u", kind, number);
        alias = picture_keep(picture, text);
        g_hash_table_insert(known, (char *)picture_keep(picture, name), (char *)alias);
    }
    return alias;
}

GStrv picture_split_words(const json_t *value)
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

PlacedCounts picture_count_placed(const Picture *picture)
{
    PlacedCounts counts = { 0 };
    for (unsigned i = 0; i < picture->data->len; i++) {
        const PictureData *data = picture->data->pdata[i];
        counts.data_sets += data->placement->len > 0;
        counts.shards += data->placement->len > 0 ? data->sizes_bytes->len : 0;
        for (unsigned k = 0; k < data->placement->len; k++)
            counts.copies += !data->rules_give_copies || g_array_index(data->placement, int, k) != PICTURE_NO_NODE;
    }
    return counts;
}

double *picture_placed_bytes(const Picture *picture)
{
    double *bytes = g_new0(double, picture->nodes->len);
    for (unsigned i = 0; i < picture->data->len; i++) {
        const PictureData *data = picture->data->pdata[i];
        for (unsigned copy = 0; copy < data->placement->len; copy++)
            if (g_array_index(data->placement, int, copy) != PICTURE_NO_NODE)
                bytes[g_array_index(data->placement, int, copy)] +=
                    g_array_index(data->sizes_bytes, double, copy / data->copies);
    }
    return bytes;
}

/* What each takes of a scenario's limits on text and memory, counted in copies. */
enum { SHARD_COST = 3, DATA_SET_COST = 75, MOST_COST = 68000000 };

bool picture_can_place(PlacedCounts counts)
{
    return counts.copies + SHARD_COST * counts.shards + DATA_SET_COST * counts.data_sets <= MOST_COST;
}

bool picture_check_placed(PlacedCounts counts, const char *file, GError **error)
{
    return picture_can_place(counts) ||
           place_fail((Place){ .file = file }, error,
                      "past the limit of what a scenario can place: the copies, plus %d for each shard and %d for each "
                      "index or table, may come to %d",
                      SHARD_COST, DATA_SET_COST, MOST_COST);
}

#define DEFINE_REMARK(function, list)                                                                                  \
    void function(Picture *picture, const char *format, ...)                                                           \
    {                                                                                                                  \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        g_ptr_array_add(picture->list, g_strdup_vprintf(format, arguments));                                           \
        va_end(arguments);                                                                                             \
    }

DEFINE_REMARK(picture_fact, facts)
DEFINE_REMARK(picture_assume, assumptions)
DEFINE_REMARK(picture_note, notes)
