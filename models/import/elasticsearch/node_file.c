/* elasticsearch.yml and opensearch.yml. What a running node reports wins over its file. */
#include "models/import/elasticsearch/elastic.h"
#include "sim/util/each.h"

#define ATTRIBUTE_PREFIX "node.attr."

/* Every value is text, as in the API's replies. */
static json_t *json_of_tree(const Tree *tree)
{
    if (tree->kind == TREE_NULL)
        return json_null();
    if (tree->kind == TREE_TEXT)
        return json_text(tree->text);
    json_t *json = tree->kind == TREE_LIST ? json_array() : json_object();
    for (size_t i = 0; i < tree->count; i++) {
        if (tree->kind == TREE_LIST)
            json_array_append_new(json, json_of_tree(tree->items[i]));
        else
            json_object_set_new(json, tree->keys[i]->text, json_of_tree(tree->items[i]));
    }
    return json;
}

/* ${NAME} is filled in from the node's environment. */
static bool has_variable(const json_t *value)
{
    EACH_ELEMENT (value, item)
        if (has_variable(item))
            return true;
    return json_is_string(value) && strstr(json_string_value(value), "${");
}

static const char *literal_at(const json_t *settings, const char *key)
{
    return has_variable(json_object_get(settings, key)) ? NULL : json_text_at(settings, key);
}

/* A key may be written both nested and with dots, which the node refuses too. */
static bool flatten_file(json_t *flat, const Tree *tree, GError **error)
{
    if (tree->kind != TREE_MAP)
        return source_location_fail(tree->location, error, "expected a node's settings, each as \"key: value\"");
    for (size_t i = 0; i < tree->count; i++) {
        g_autoptr(json_t) nested = json_pack("{so}", tree->keys[i]->text, json_of_tree(tree->items[i]));
        g_autoptr(json_t) part = json_object();
        elastic_flatten(part, nested);
        EACH_MEMBER (part, key, value) {
            if (json_object_get(flat, key))
                return source_location_fail(tree->keys[i]->location, error, "duplicate setting \"%.200s\"", key);
            if (!json_is_null(value))
                json_object_set(flat, key, value);
        }
    }
    return true;
}

/* NULL if the file does not say. */
static const char *read_roles(Elastic *elastic, const json_t *settings)
{
    const json_t *listed = json_object_get(settings, "node.roles");
    if (listed && !has_variable(listed)) {
        g_auto(GStrv) roles = imported_split_words(listed);
        g_autofree char *text = g_strjoinv(",", roles);
        return imported_keep(elastic->imported, text);
    }
    static const char *const older[2][2] = { { "", "master" }, { "data", "data,master" } };
    if (listed || (!literal_at(settings, "node.data") && !literal_at(settings, "node.master")))
        return NULL;
    return older[!json_is_word_at(settings, "node.data", "false")][!json_is_word_at(settings, "node.master", "false")];
}

static void mark_title(Elastic *elastic, const Dump *dump)
{
    g_autofree char *name = g_path_get_basename(dump->file);
    if (dump_find(dump, dump->text, "= OpenSearch Configuration ="))
        elastic_mark(elastic, MARK_TITLE, "opensearch");
    else if (dump_find(dump, dump->text, "= Elasticsearch Configuration ="))
        elastic_mark(elastic, MARK_TITLE, "elasticsearch");
    elastic_mark(elastic, MARK_TITLE, name);
}

bool elastic_knows_node_file(const Dump *dump)
{
    return dump->is_yaml;
}

bool elastic_read_node_file(void *state, const Dump *dump, GError **error)
{
    Elastic *elastic = elastic_open(state, dump);
    g_autoptr(Arena) arena = arena_new();
    /* Blank lines stand for those above it, so that an error has the file's own line. */
    GString *text = arena_string(arena);
    memset(g_string_set_size(text, (size_t)dump->line - 1)->str, '\n', (size_t)dump->line - 1);
    g_string_append_len(text, dump->text, (gssize)dump->length);
    const Tree *tree = tree_from_yaml(arena, text->str, text->len, (SourceLocation){ dump->file, 1, 1 }, error);
    Sighting node = elastic_bare_sighting(elastic, NULL);
    if (!tree || !flatten_file(node.settings, tree, error))
        return false;
    node.file = elastic->file;
    node.rank = RANK_ROUNDED;
    node.name = imported_keep(elastic->imported, literal_at(node.settings, "node.name"));
    node.roles = read_roles(elastic, node.settings);
    EACH_MEMBER (node.settings, key, value) {
        if (g_str_has_prefix(key, ATTRIBUTE_PREFIX) && !has_variable(value))
            json_object_set(node.attributes, key + strlen(ATTRIBUTE_PREFIX), value);
        else if (g_str_has_prefix(key, ATTRIBUTE_PREFIX) || (g_str_equal(key, "node.roles") && has_variable(value)))
            imported_note(elastic->imported, "%s: %s is not used, as its value is in the node's environment",
                          dump->name, key);
    }
    elastic_trait(elastic, TRAIT_CLUSTER_NAME, literal_at(node.settings, "cluster.name"));
    elastic_mark_node(elastic, &node);
    mark_title(elastic, dump);
    g_array_append_val(elastic->node_files, node);
    return true;
}

static bool is_listed(const Elastic *elastic, const char *name)
{
    EACH_MEMBER (elastic->traits[TRAIT_NODE], file, names)
        if (json_object_get(names, name))
            return true;
    return false;
}

/* Of the settings that are not a node's own, those on which all files agree. */
static void find_shared(Elastic *elastic)
{
    EACH_MEMBER (g_array_index(elastic->node_files, Sighting, 0).settings, key, value) {
        bool is_shared = !g_str_has_prefix(key, "node.") || g_str_has_prefix(key, "node.bandwidth.");
        EACH_ITEM (elastic->node_files, const Sighting, file)
            is_shared &= json_equal(value, json_object_get(file->settings, key));
        if (is_shared)
            json_object_set(elastic->shared_settings, key, value);
    }
}

bool elastic_sight_node_files(Elastic *elastic, GError **error)
{
    const GArray *files = elastic->node_files;
    if (files->len == 0)
        return true;
    find_shared(elastic);
    bool has_nodes = json_object_size(elastic->traits[TRAIT_NODE]) + json_object_size(elastic->traits[TRAIT_NODE_ID]);
    bool is_described = elastic->sightings->len > 0;
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (files, const Sighting, file) {
        const Sighting *twin = file->name ? g_hash_table_lookup(named, file->name) : NULL;
        if (twin && !json_equal(twin->settings, file->settings))
            return input_error(file->file, error, "the dumps contradict each other: %s gives \"%.200s\" other settings",
                               twin->file, file->name);
        /* One file says little about how many nodes hold the indices. */
        bool makes_node = !has_nodes && (files->len > 1 || g_hash_table_size(elastic->indices) == 0 ||
                                         json_is_word_at(file->settings, "discovery.type", "single-node"));
        if (file->name && (makes_node || is_listed(elastic, file->name))) {
            g_hash_table_insert(named, (char *)file->name, (Sighting *)file);
            g_array_prepend_val(elastic->sightings, *file); /* the later sighting wins */
        } else if (file->roles || json_object_size(file->attributes) > 0 || files->len > 1) {
            imported_note(elastic->imported, "%s: %s, so what is the node's own in it is not used", file->file,
                          file->name ? "no other dump has the node that it names" : "it gives no node.name");
        }
    }
    if (has_nodes && !is_described && g_hash_table_size(named) > 0)
        imported_assume(elastic->imported, "only the nodes with a file have labels, and no other node is empty (add "
                                           "_cat/allocation and _cat/nodeattrs)");
    return true;
}
