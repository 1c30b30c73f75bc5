/* The settings of the cluster, its nodes and its indices, with the names in them made to fit the imported cluster. */
#include "models/import/elasticsearch/elastic.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

typedef struct {
    Elastic *elastic;
    const System *system;
    GRegex *filter, *forced;
    GHashTable *patterns; /* the labels that stand for a pattern, once they are on the nodes */
    bool needs_addresses;
} Fitting;

static const Setting *modelled_row(const Fitting *fitting, const char *key)
{
    bool is_data = false;
    const Setting *row = system_modelled_setting(fitting->system, key, &is_data);
    return is_data ? NULL : row;
}

/* `defaults` has what elasticsearch.yml set, but also values derived from other settings, which must stay derived. */
static bool is_own_default(const Setting *row, const json_t *value)
{
    const char *text = json_string_value(value);
    if (row->kind == SETTING_WORDS)
        return json_array_size(value) + json_string_length(value) > 0;
    double ours = 0, theirs = 0;
    if (!row->fallback || !text || g_ascii_strcasecmp(row->fallback, text) == 0)
        return false;
    return !units_parse_bytes(row->fallback, &ours, NULL) || !units_parse_bytes(text, &theirs, NULL) || ours != theirs;
}

static const char *alias_value(ImportedCluster *imported, const char *attribute, const char *value)
{
    if (g_str_has_prefix(attribute, "_tier"))
        return value;
    if (g_str_equal(attribute, "_name") || g_str_equal(attribute, "name"))
        return imported_alias(imported, "node", value);
    if (attribute[0] == '_')
        return imported_alias(imported, g_hostname_is_ip_address(value) ? "ip" : "host", value);
    return imported_alias(imported, attribute, value);
}

static bool node_matches(const Sighting *node, const char *attribute, const char *pattern)
{
    bool is_name = g_str_equal(attribute, "_name") || g_str_equal(attribute, "name");
    const char *value = is_name               ? node->name
                        : attribute[0] == '_' ? node->ip
                                              : json_string_value(json_object_get(node->attributes, attribute));
    return (value && g_pattern_match_simple(pattern, value)) ||
           (g_str_equal(attribute, "_host") && node->host && g_pattern_match_simple(pattern, node->host));
}

/* A pattern cannot match replaced names, so the nodes that it matched get a label. */
static const char *label_matches(Fitting *fitting, const char *attribute, const char *pattern)
{
    Elastic *elastic = fitting->elastic;
    const char *label = imported_alias(elastic->imported, "pattern",
                                       arena_printf(fitting->elastic->arena, "%s %s", attribute, pattern));
    if (g_hash_table_add(fitting->patterns, (char *)label))
        for (unsigned i = 0; i < elastic->nodes->len; i++)
            if (node_matches(&g_array_index(elastic->nodes, Sighting, i), attribute, pattern))
                json_object_set_new(imported_node(elastic->imported, i)->labels, label, json_string("matched"));
    return label;
}

/* `prefix` is a filter's key without its attribute, or NULL for forced awareness. */
static void fit_values(Fitting *fitting, json_t *target, const char *key, const char *prefix, const char *attribute,
                       const json_t *value)
{
    ImportedCluster *imported = fitting->elastic->imported;
    bool is_id = g_str_equal(attribute, "_id");
    fitting->needs_addresses |= g_str_has_suffix(attribute, "_ip") || g_str_equal(attribute, "_host");
    g_auto(GStrv) words = imported_split_words(value);
    g_autoptr(json_t) fitted = json_array();
    for (char **word = words; *word; word++) {
        int node = is_id ? elastic_find_node(fitting->elastic, NULL, *word, NULL) : IMPORTED_NO_NODE;
        if (node != IMPORTED_NO_NODE) /* in a scenario, a node's id is its name */
            json_array_append_new(fitted, json_string(((ImportedNode *)imported->nodes->pdata[node])->name));
        else if (imported->anonymise && prefix && !is_id && strchr(*word, '*'))
            json_object_set_new(
                target, arena_printf(fitting->elastic->arena, "%s%s", prefix, label_matches(fitting, attribute, *word)),
                json_string("matched"));
        else
            json_array_append_new(fitted, json_string(alias_value(imported, attribute, *word)));
        if (is_id && node == IMPORTED_NO_NODE)
            imported_note(imported, "%s names the id %s, which no dump gives to a node (add _nodes)", key, *word);
    }
    if (json_array_size(fitted) > 0)
        json_object_set(target, key, json_array_size(fitted) == 1 ? json_array_get(fitted, 0) : fitted);
}

static void fit_settings(Fitting *fitting, json_t *settings, json_t *target)
{
    EACH_MEMBER (settings, key, value) {
        g_autoptr(GMatchInfo) filter = NULL;
        g_autoptr(GMatchInfo) forced = NULL;
        if (g_regex_match(fitting->filter, key, 0, &filter) || g_regex_match(fitting->forced, key, 0, &forced)) {
            g_autofree char *prefix = forced ? NULL : g_match_info_fetch(filter, 1);
            g_autofree char *attribute = g_match_info_fetch(forced ? forced : filter, 2);
            fit_values(fitting, target, key, prefix, attribute, value);
        } else if (g_str_equal(key, "index.resize.source.name") && json_is_string(value)) {
            json_object_set_new(
                target, key,
                json_string(imported_alias(fitting->elastic->imported, "index", json_string_value(value))));
        } else if (!json_is_null(value)) {
            json_object_set(target, key, value);
        }
        fitting->needs_addresses |= g_str_has_suffix(key, ".same_shard.host");
    }
}

static bool is_overridden(const Elastic *elastic, const char *key)
{
    return json_object_get(elastic->layers[LAYER_PERSISTENT], key) ||
           json_object_get(elastic->layers[LAYER_TRANSIENT], key);
}

static bool may_be_master(const Sighting *node)
{
    return !node->roles || strstr(node->roles, "master") || strstr(node->roles, "cluster_manager");
}

/* A node that no dump gives settings has those on which the nodes' files agree. If no running node has reported its
 * own, they are written once, for the cluster. */
static void share_node_files(Fitting *fitting, json_t *merged)
{
    Elastic *elastic = fitting->elastic;
    bool is_reported = false;
    unsigned lacking = 0;
    EACH_ITEM (elastic->sightings, const Sighting, seen)
        is_reported |= seen->rank == RANK_EXACT && json_object_size(seen->settings) > 0;
    EACH_ITEM (elastic->nodes, Sighting, node) {
        if (json_object_size(node->settings) == 0 && json_object_size(elastic->shared_settings) > 0) {
            json_object_update(node->settings, elastic->shared_settings);
            lacking++;
        }
    }
    EACH_MEMBER (elastic->shared_settings, key, value) {
        const Setting *row = modelled_row(fitting, key);
        if (!is_reported && row && row->reach != SETTING_ONLY_PER_NODE)
            json_object_set(merged, key, value);
    }
    if (lacking > 0)
        imported_assume(elastic->imported, "%u nodes have the settings of another node's file (add _nodes)", lacking);
}

/* Of a setting that is the whole cluster's, the elected master's value counts. */
static void merge_node_settings(Fitting *fitting, json_t *merged)
{
    Elastic *elastic = fitting->elastic;
    g_autoptr(json_t) of_masters = json_object();
    g_autoptr(json_t) disputed = json_object();
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        const Sighting *node = elastic_node(elastic, i);
        EACH_MEMBER (node->settings, key, value) {
            const Setting *row = modelled_row(fitting, key);
            if (!row || is_overridden(elastic, key))
                continue;
            if (row->reach != SETTING_CLUSTER_WIDE) {
                if (!json_equal(value, json_object_get(merged, key)) || !json_object_get(elastic->shared_settings, key))
                    json_object_set(imported_node(elastic->imported, i)->settings, key, value);
                continue;
            }
            const json_t *earlier = json_object_get(of_masters, key);
            if (may_be_master(node) && earlier && !json_equal(earlier, value))
                json_object_set_new(disputed, row->key, json_true());
            if (may_be_master(node))
                json_object_set(of_masters, key, value);
            if (may_be_master(node) || !earlier)
                json_object_set(merged, key, value);
        }
    }
    EACH_MEMBER (disputed, key, mark)
        imported_assume(elastic->imported, "the master has the last node's %s, on which the nodes differ", key);
}

/* The API's own order: defaults, elasticsearch.yml, persistent, transient. */
static json_t *merge_layers(Fitting *fitting)
{
    Elastic *elastic = fitting->elastic;
    json_t *merged = json_object();
    EACH_MEMBER (elastic->layers[LAYER_DEFAULTS], key, value) {
        const Setting *row = modelled_row(fitting, key);
        if (row && is_own_default(row, value))
            json_object_set(merged, key, value);
    }
    share_node_files(fitting, merged);
    merge_node_settings(fitting, merged);
    json_object_update(merged, elastic->layers[LAYER_PERSISTENT]);
    json_object_update(merged, elastic->layers[LAYER_TRANSIENT]);
    return merged;
}

static void label_addresses(const Elastic *elastic)
{
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        const Sighting *node = &g_array_index(elastic->nodes, Sighting, i);
        json_t *labels = imported_node(elastic->imported, i)->labels;
        const char *host = node->host ? node->host : node->ip;
        if (node->ip)
            json_object_set_new(labels, "ip", json_string(alias_value(elastic->imported, "_ip", node->ip)));
        if (host && !json_object_get(labels, "host"))
            json_object_set_new(labels, "host", json_string(alias_value(elastic->imported, "_host", host)));
    }
}

static Fitting start_fitting(Elastic *elastic, Arena *arena)
{
    GRegex *filter = g_regex_new("^(\\w+\\.routing\\.allocation\\.(?:require|include|exclude)\\.)(.+)", 0, 0, NULL);
    GRegex *forced = g_regex_new("^(cluster\\.routing\\.allocation\\.awareness\\.force\\.)(.+)\\.values$", 0, 0, NULL);
    return (Fitting){ elastic,
                      imported_system(elastic->imported),
                      arena_own(arena, filter, (GDestroyNotify)g_regex_unref),
                      arena_own(arena, forced, (GDestroyNotify)g_regex_unref),
                      arena_table(arena),
                      false };
}

void elastic_fit_index_settings(Elastic *elastic, json_t *settings, json_t *target)
{
    g_autoptr(Arena) arena = arena_new();
    Fitting fitting = start_fitting(elastic, arena);
    fit_settings(&fitting, settings, target);
    if (fitting.needs_addresses)
        label_addresses(elastic);
}

void elastic_draw_settings(Elastic *elastic)
{
    ImportedCluster *imported = elastic->imported;
    Fitting fitting = start_fitting(elastic, elastic->arena);
    g_autoptr(json_t) merged = merge_layers(&fitting);
    fit_settings(&fitting, merged, imported->settings);

    EACH_POINTER (elastic->drawn, ListedIndex, index)
        fit_settings(&fitting, index->settings, index->data->settings);
    if (fitting.needs_addresses)
        label_addresses(elastic);
    if (!elastic->has_cluster_settings)
        imported_assume(imported, "the cluster's settings are the defaults%s (add _cluster/settings)",
                        elastic->node_files->len > 0 ? ", or those of the nodes' files" : "");
    if (!elastic->has_index_settings && elastic->drawn->len > 0)
        imported_assume(imported,
                        "the indices have default settings, and were made in the order of their names (add _settings)");
}
