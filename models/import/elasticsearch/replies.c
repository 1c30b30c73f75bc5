/* The replies that are JSON objects: the version, nodes, the cluster state, statistics and settings. */
#include "models/import/elasticsearch/elastic.h"
#include "models/import/unmodelled.h"
#include "sim/util/secrets.h"

static json_t *first_member(const json_t *object)
{
    return json_object_iter_value(json_object_iter((json_t *)object));
}

static bool holds_secret(const json_t *value)
{
    EACH_ELEMENT (value, item)
        if (holds_secret(item))
            return true;
    return json_is_string(value) && secrets_are_in(json_string_value(value));
}

/* Nested and flat keys both become flat. Any of them may end up in the scenario, if only as a comment. */
static void flatten(json_t *flat, const char *prefix, json_t *nested)
{
    EACH_MEMBER (nested, key, value) {
        g_autofree char *name = g_strconcat(prefix, *prefix ? "." : "", key, NULL);
        if (json_is_object(value))
            flatten(flat, name, value);
        else if (secrets_named_by(name) || holds_secret(value))
            json_object_set_new(flat, name, json_string(SECRETS_HIDDEN));
        else
            json_object_set(flat, name, value);
    }
}

void elastic_flatten(json_t *flat, json_t *nested)
{
    flatten(flat, "", nested);
}

bool elastic_knows_health(const Dump *dump)
{
    return json_at(dump->json, "relocating_shards") && json_at(dump->json, "initializing_shards");
}

bool elastic_read_health(void *state, const Dump *dump, GError **error)
{
    static const char *const counts[] = { "relocating_shards", "initializing_shards", NULL };
    Elastic *elastic = elastic_open(state, dump);
    const char *odd = json_find_non_amount(dump->json, counts);
    if (odd)
        return input_error(dump->name, error, "%s " NOT_AN_AMOUNT, odd);
    elastic->in_transit = fmax(json_number_at(dump->json, counts[0]) + json_number_at(dump->json, counts[1]), 0);
    return true;
}

bool elastic_knows_version(const Dump *dump)
{
    return json_text_at(dump->json, "version/number") && json_text_at(dump->json, "cluster_name");
}

bool elastic_read_version(void *state, const Dump *dump, G_GNUC_UNUSED GError **error)
{
    Elastic *elastic = elastic_open(state, dump);
    const char *version = json_text_at(dump->json, "version/number"), *tagline = json_text_at(dump->json, "tagline");
    bool is_opensearch =
        json_is_word_at(dump->json, "version/distribution", "opensearch") || (tagline && strstr(tagline, "OpenSearch"));
    if (is_opensearch)
        elastic_mark_product(elastic, true, "the name OpenSearch");
    /* OpenSearch can pose as 7.10.2 for old clients. */
    if (!is_opensearch || !g_str_has_prefix(version, "7."))
        elastic_mark_version(elastic, version);
    return true;
}

static const char *read_roles(Elastic *elastic, const json_t *roles)
{
    g_autoptr(GString) names = g_string_new(NULL);
    EACH_ELEMENT (roles, role)
        if (json_is_string(role))
            g_string_append_printf(names, "%s,", json_string_value(role));
    return json_is_array(roles) ? imported_keep(elastic->imported, names->str) : NULL;
}

/* From "host/192.0.2.1:9300" or "[::1]:9300". */
static const char *read_address(Elastic *elastic, const char *address)
{
    if (!address || !strchr(address, ':'))
        return NULL;
    const char *start = strchr(address, '/') ? strchr(address, '/') + 1 : address;
    g_autofree char *ip = g_strdup(start + (*start == '['));
    char *end = *start == '[' ? strchr(ip, ']') : strchr(ip, ':');
    if (end)
        *end = 0;
    return imported_keep(elastic->imported, ip);
}

static bool check_amounts(const Elastic *elastic, const char *owner, const json_t *json, const char *const *paths,
                          GError **error)
{
    const char *odd = json_find_non_amount(json, paths);
    return !odd || input_error(elastic->file, error, "%.255s: %s " NOT_AN_AMOUNT, owner, odd);
}

static const char *const counter_paths[] = { "store/size_in_bytes",
                                             "docs/count",
                                             "indexing/index_total",
                                             "search/query_total",
                                             "docs/deleted",
                                             "docs/total_size_in_bytes",
                                             "translog/uncommitted_operations",
                                             NULL };

static bool read_nodes(Elastic *elastic, json_t *nodes, const json_t *data_nodes, GError **error)
{
    static const char *const amounts[] = { "fs/total/total_in_bytes",         "fs/total/available_in_bytes",
                                           "indices/shard_stats/total_count", "timestamp",
                                           "os/mem/total_in_bytes",           NULL };
    EACH_MEMBER (nodes, id, json) {
        if (!check_amounts(elastic, id, json, amounts, error) ||
            !check_amounts(elastic, id, json_at(json, "indices"), counter_paths, error))
            return false;
        Sighting *node = elastic_sight(elastic, json_text_at(json, "name"), id, RANK_EXACT);
        node->ip = read_address(elastic, json_text_at(json, "transport_address"));
        node->host = imported_keep(elastic->imported, json_text_at(json, "host"));
        node->roles = read_roles(elastic, json_at(json, "roles"));
        node->holds_data = json_object_get(data_nodes, id) != NULL;
        flatten(node->attributes, "", json_at(json, "attributes"));
        flatten(node->settings, "", json_at(json, "settings"));
        node->capacity_bytes = json_number_at(json, "fs/total/total_in_bytes");
        node->used_bytes = node->capacity_bytes - json_number_at(json, "fs/total/available_in_bytes");
        node->data_paths = (unsigned)json_array_size(json_at(json, "fs/data"));
        node->memory_bytes = json_number_at(json, "os/mem/total_in_bytes");
        node->shard_bytes = json_number_at(json, "indices/store/size_in_bytes");
        node->copies = json_number_at(json, "indices/shard_stats/total_count");
        elastic_keep_clock(elastic, json_number_at(json, "timestamp"));
        elastic_mark_version(elastic, json_text_at(json, "version"));
        elastic_mark_node(elastic, node);
        elastic_mark_fields(elastic, json_at(json, "indices"));
    }
    return true;
}

/* What two dumps are compared by. A figure that is not there is left out. */
static json_t *read_counters(const json_t *writing, const json_t *reading)
{
    json_t *counters = json_object();
    /* The store's size is cached for 10 s. Where the documents have a size of their own, it is as new as their count.
     */
    json_object_set(counters, "bytes", json_at(writing, "store/size_in_bytes"));
    json_object_set(counters, "bytes", json_at(writing, "docs/total_size_in_bytes"));
    json_object_set(counters, "deleted", json_at(writing, "docs/deleted"));
    json_object_set(counters, "unflushed", json_at(writing, "translog/uncommitted_operations"));
    json_object_set(counters, "documents", json_at(writing, "docs/count"));
    json_object_set(counters, "writes", json_at(writing, "indexing/index_total"));
    json_object_set(counters, "reads", json_at(reading, "search/query_total"));
    return counters;
}

bool elastic_knows_nodes(const Dump *dump)
{
    const json_t *node = first_member(json_at(dump->json, "nodes"));
    return json_text_at(node, "name") &&
           (json_at(node, "transport_address") || json_at(node, "roles") || json_at(node, "fs"));
}

bool elastic_read_nodes(void *state, const Dump *dump, GError **error)
{
    Elastic *elastic = elastic_open(state, dump);
    json_t *nodes = json_at(dump->json, "nodes");
    if (!read_nodes(elastic, nodes, NULL, error))
        return false;
    if (json_number_at(dump->json, "_nodes/failed") > 0)
        imported_note(elastic->imported, "%s: some nodes did not answer", dump->name);
    if (!json_at(first_member(nodes), "indices/indexing"))
        return true;
    json_t *sample = json_object();
    EACH_MEMBER (nodes, id, node) {
        json_t *counters = read_counters(json_at(node, "indices"), json_at(node, "indices"));
        json_object_set(counters, "time_ms", json_at(node, "timestamp"));
        json_object_set_new(sample, id, counters);
    }
    json_array_append_new(elastic->node_samples, sample);
    return true;
}

/* `shards` maps each number to its copies. Statistics have a copy's routing one level down. */
static bool list_copies(Elastic *elastic, const char *index, json_t *shards, GError **error)
{
    EACH_MEMBER (shards, number, copies) {
        EACH_ELEMENT (copies, json) {
            const json_t *routing = json_at(json, "routing") ? json_at(json, "routing") : json;
            guint64 shard = 0;
            ListedCopy copy = { .index = index,
                                .is_primary = json_true_at(routing, "primary"),
                                .is_search = json_true_at(routing, "searchOnly"),
                                .node_id = json_text_at(routing, "node"),
                                .size_bytes = json_number_at(json, "store/size_in_bytes") };
            if (!g_ascii_string_to_unsigned(number, 10, 0, SCENARIO_MAX_SHARDS - 1, &shard, NULL) ||
                !elastic_parse_state(json_text_at(routing, "state"), &copy.state) ||
                (copy.state != COPY_UNASSIGNED && !copy.node_id))
                return input_error(elastic->file, error, "shard %.20s of %s lacks a valid number, state or node",
                                   number, index);
            copy.shard = (unsigned)shard;
            if (!check_amounts(elastic, index, json, counter_paths, error) || !elastic_list(elastic, copy, error))
                return false;
        }
    }
    return true;
}

static double take_number(json_t *settings, const char *key, double otherwise)
{
    double number = json_number_at(settings, key);
    json_object_del(settings, key);
    return isnan(number) ? otherwise : number;
}

static bool read_index_settings(Elastic *elastic, json_t *indices, GError **error)
{
    static const char *const amounts[] = { "index.number_of_shards", "index.number_of_replicas", NULL };
    static const char *const bookkeeping[] = { "index.uuid",
                                               "index.provided_name",
                                               "index.creation_date_string",
                                               "index.history.uuid",
                                               "index.version.created",
                                               "index.version.created_string",
                                               "index.version.upgraded",
                                               "index.version.upgraded_string" };
    EACH_MEMBER (indices, name, json) {
        ListedIndex *index = elastic_index(elastic, name);
        elastic_keep_aliases(elastic, name, json);
        json_object_clear(index->settings);
        flatten(index->settings, "", json_at(json, "settings"));
        if (!check_amounts(elastic, name, index->settings, amounts, error))
            return false;
        elastic_trait(elastic, TRAIT_INDEX_ID, json_text_at(index->settings, "index.uuid"));
        elastic_mark_settings(elastic, index->settings);
        elastic_mark_index_version(elastic, json_number_at(index->settings, "index.version.created"));
        index->shards = take_number(index->settings, "index.number_of_shards", index->shards);
        index->replicas = take_number(index->settings, "index.number_of_replicas", index->replicas);
        index->created_ms = take_number(index->settings, "index.creation_date", index->created_ms);
        for (size_t i = 0; i < G_N_ELEMENTS(bookkeeping); i++)
            json_object_del(index->settings, bookkeeping[i]);
        elastic->has_index_settings = true;
        if (!elastic_check_index(index, (SourceLocation){ .file = elastic->file }, error))
            return false;
    }
    return true;
}

bool elastic_knows_state(const Dump *dump)
{
    return json_at(dump->json, "cluster_name") &&
           (json_at(dump->json, "routing_table/indices") || json_at(dump->json, "metadata/indices"));
}

bool elastic_read_state(void *state, const Dump *dump, GError **error)
{
    Elastic *elastic = elastic_open(state, dump);
    const json_t *data_nodes = json_at(dump->json, "routing_nodes/nodes");
    elastic->lists_data_nodes |= data_nodes && json_at(dump->json, "nodes");
    if (!read_nodes(elastic, json_at(dump->json, "nodes"), data_nodes, error) ||
        !read_index_settings(elastic, json_at(dump->json, "metadata/indices"), error) ||
        !elastic_read_lifecycles_of_state(elastic, dump, error))
        return false;
    if (json_object_size(json_at(dump->json, "metadata/weighted_shard_routing/awareness")) > 0)
        unmodelled_add(elastic->imported, "weighted-routing", "%s weighs the zones' shares of searches", dump->name);
    elastic_start_listing(elastic);
    json_t *indices = json_at(dump->json, "routing_table/indices");
    EACH_MEMBER (indices, name, index)
        if (!list_copies(elastic, name, json_at(index, "shards"), error))
            return false;
    return true;
}

/* Statistics take 5 KB for each copy, so they are parsed an index at a time. */
bool elastic_knows_statistics(const Dump *dump)
{
    if (!dump->json_start)
        return false;
    g_autofree char *start =
        g_strndup(dump->json_start, MIN((size_t)(dump->text + dump->length - dump->json_start), 1 << 16));
    return g_regex_match_simple("^\\{\\s*\"(_shards|_all|indices)\".*\"primaries\"\\s*:\\s*\\{", start,
                                G_REGEX_DOTALL | G_REGEX_RAW, 0);
}

static bool read_index_statistics(const Dump *dump, const char *name, const char **at, void *state, GError **error)
{
    Elastic *elastic = state;
    g_autoptr(json_t) json = dump_parse_json(dump, at, error);
    if (!json_at(json, "primaries/store") && !json_at(json, "primaries/indexing"))
        return json != NULL;
    if (!check_amounts(elastic, name, json_at(json, "primaries"), counter_paths, error) ||
        !check_amounts(elastic, name, json_at(json, "total"), counter_paths, error))
        return false;
    elastic_mark_fields(elastic, json_at(json, "primaries"));
    elastic_index(elastic, name)->primary_bytes = json_number_at(json, "primaries/store/size_in_bytes");
    elastic_count_documents(elastic_index(elastic, name), json_number_at(json, "primaries/docs/count"),
                            json_number_at(json, "primaries/store/size_in_bytes"));
    elastic_trait(elastic, TRAIT_INDEX_ID, json_text_at(json, "uuid"));
    json_object_set_new(json_array_get(elastic->index_samples, json_array_size(elastic->index_samples) - 1), name,
                        read_counters(json_at(json, "primaries"), json_at(json, "total")));
    return list_copies(elastic, name, json_at(json, "shards"), error);
}

static bool read_statistics_part(const Dump *dump, const char *key, const char **at, void *state, GError **error)
{
    if (g_str_equal(key, "indices"))
        return dump_each_member(dump, at, read_index_statistics, state, error);
    return dump_skip_value(dump, at, error);
}

bool elastic_read_statistics(void *state, const Dump *dump, GError **error)
{
    Elastic *elastic = elastic_open(state, dump);
    elastic_start_listing(elastic)->is_partial = true;
    json_t *sample = json_object();
    json_array_append_new(elastic->index_samples, sample);
    const char *at = dump->json_start;
    bool read = dump_each_member(dump, &at, read_statistics_part, elastic, error);
    if (json_object_size(sample) == 0) /* statistics of something else */
        json_array_remove(elastic->index_samples, json_array_size(elastic->index_samples) - 1);
    return read;
}

static const char *const layer_names[LAYERS] = { "defaults", "persistent", "transient" };

bool elastic_knows_cluster_settings(const Dump *dump)
{
    return (json_is_object(json_at(dump->json, "persistent")) || json_is_object(json_at(dump->json, "transient"))) &&
           !elastic_knows_index_settings(dump);
}

/* A PUT and its reply have only the settings that change; null resets one. */
static bool is_change(const Dump *dump)
{
    return json_at(dump->json, "acknowledged") || (dump->request && strstr(dump->request, "PUT"));
}

static void change_layer(json_t *layer, json_t *changes)
{
    flatten(layer, "", changes);
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe (layer, next, key, value) {
        if (json_is_null(value))
            json_object_del(layer, key);
    }
}

bool elastic_read_cluster_settings(void *state, const Dump *dump, G_GNUC_UNUSED GError **error)
{
    Elastic *elastic = elastic_open(state, dump);
    for (int i = 0; i < LAYERS; i++) {
        if (!json_at(dump->json, layer_names[i]))
            continue;
        if (is_change(dump)) {
            change_layer(elastic->layers[i], json_at(dump->json, layer_names[i]));
            continue;
        }
        const json_t *earlier = elastic->layers[i];
        elastic->layers[i] = arena_json(elastic->arena, json_object());
        flatten(elastic->layers[i], "", json_at(dump->json, layer_names[i]));
        if (elastic->has_cluster_settings && i != LAYER_DEFAULTS && !json_equal(earlier, elastic->layers[i]))
            imported_note(elastic->imported, "%s replaces the %s settings of an earlier reply", dump->name,
                          layer_names[i]);
    }
    for (int i = 0; i < LAYERS; i++)
        elastic_mark_settings(elastic, elastic->layers[i]);
    elastic_trait(elastic, TRAIT_CLUSTER_NAME, json_text_at(elastic->layers[LAYER_DEFAULTS], "cluster.name"));
    elastic->has_cluster_settings = true;
    return true;
}

bool elastic_knows_index_settings(const Dump *dump)
{
    const json_t *settings = json_at(first_member(dump->json), "settings");
    bool is_template =
        json_at(first_member(dump->json), "order") || json_at(first_member(dump->json), "index_patterns");
    return !is_template && (json_at(settings, "index/number_of_shards") || json_at(settings, "index.number_of_shards"));
}

bool elastic_read_index_settings(void *state, const Dump *dump, GError **error)
{
    return read_index_settings(elastic_open(state, dump), dump->json, error);
}
