/* TiUP's topology file, also as `tiup cluster show-config` prints it and as meta.yaml holds it. */
#include "models/import/pd/pd_import.h"
#include "models/import/unmodelled.h"

#define S3_MODE_KEY "flash.disaggregated_mode"
enum { MOST_PD_SERVERS = 100 };

static const struct {
    const char *list, *port_key, *usual_port, *config_key;
    bool is_tiflash;
} kinds[] = {
    { "tikv_servers", "port", "20160", "config", false },
    { "tiflash_servers", "flash_service_port", "3930", "learner_config", true },
};

bool pd_find_topology(Dump *file)
{
    return dump_has_line(file, "^[ \t]*[\"']?(tikv|tiflash)_servers[\"']?[ \t]*:[ \t]*([[#&]|\r?$)");
}

static json_t *json_of(const Tree *tree)
{
    if (!tree || tree->kind == TREE_NULL)
        return json_null();
    if (tree->kind == TREE_TEXT)
        return json_text(tree->text);
    json_t *json = tree->kind == TREE_MAP ? json_object() : json_array();
    for (size_t i = 0; i < tree->count; i++)
        if (tree->kind == TREE_MAP)
            json_object_set_new(json, tree->keys[i]->text, json_of(tree->items[i]));
        else
            json_array_append_new(json, json_of(tree->items[i]));
    return json;
}

/* NULL also for an empty value. */
static const Tree *member(const Tree *map, const char *key)
{
    const Tree *value = map && map->kind == TREE_MAP ? tree_get(map, key) : NULL;
    return value && value->kind != TREE_NULL ? value : NULL;
}

static const char *text_of(const Tree *map, const char *key, const char *fallback)
{
    const Tree *value = member(map, key);
    return value && value->kind == TREE_TEXT && *value->text ? value->text : fallback;
}

static bool read_config(const Tree *owner, const char *key, json_t *flat, GError **error)
{
    const Tree *config = member(owner, key);
    if (config && config->kind != TREE_MAP)
        return source_location_fail(config->location, error, "%s must be a map of settings", key);
    g_autoptr(json_t) nested = json_of(config);
    json_object_update_new(flat, pd_flatten(nested));
    return true;
}

/* TiFlash's own settings, as against those of the TiKV inside it, whose settings are in `learner`. */
static bool read_tiflash(PdImport *import, const Tree *entry, const Tree *shared, json_t *learner, GError **error)
{
    g_autoptr(json_t) config = json_object();
    if (!read_config(shared, "tiflash", config, error) || !read_config(entry, "config", config, error))
        return false;
    if (json_string_length(json_object_get(config, S3_MODE_KEY)) > 0)
        unmodelled_add(import->imported, PD_TIFLASH_ON_S3, "%.200s has " S3_MODE_KEY, text_of(entry, "host", ""));
    /* A folder without a quota may fill its disk, whose size is not given. */
    double bytes = 0;
    EACH_ELEMENT (json_object_get(config, "storage.main.capacity"), quota)
        bytes += json_any_number(quota) > 0 ? json_any_number(quota) : NAN;
    if (bytes > 0 && bytes <= MOST_AMOUNT)
        json_object_set_new(learner, "raftstore.capacity", json_real(bytes));
    return true;
}

static bool read_pd_servers(PdDeployment *deployment, const Tree *list, GError **error)
{
    if (list && list->kind != TREE_LIST)
        return source_location_fail(list->location, error, "pd_servers must be a list of servers");
    for (size_t i = 0; list && i < list->count; i++) {
        if (json_array_size(deployment->pd_servers) >= MOST_PD_SERVERS)
            return source_location_fail(list->items[i]->location, error, "past the limit of %d pd_servers",
                                        MOST_PD_SERVERS);
        json_t *config = json_object();
        json_array_append_new(deployment->pd_servers, config);
        if (!read_config(list->items[i], "config", config, error))
            return false;
    }
    return true;
}

static bool read_server(PdImport *import, const Tree *entry, const Tree *shared, size_t kind, GError **error)
{
    const char *host = text_of(entry, "host", NULL);
    const char *port = text_of(entry, kinds[kind].port_key, kinds[kind].usual_port);
    if (!host)
        return source_location_fail(entry->location, error, "each entry of %s needs a host", kinds[kind].list);
    if (!g_ascii_string_to_unsigned(port, 10, 1, G_MAXUINT16, NULL, NULL))
        return source_location_fail(entry->location, error, "%s is not a port's number", kinds[kind].port_key);
    const char *usual = arena_printf(import->arena, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
    const char *address = text_of(entry, "advertise_addr", usual);
    if (json_object_get(import->deployment.servers, address))
        return source_location_fail(entry->location, error, "an earlier server has this host and port too");
    if (json_object_size(import->deployment.servers) >= SCENARIO_MAX_NODES)
        return source_location_fail(entry->location, error, "past the limit of %d stores", SCENARIO_MAX_NODES);
    json_t *config = json_object();
    json_object_set_new(import->deployment.servers, address,
                        json_pack("{so sb sb}", "config", config, "is_tiflash", kinds[kind].is_tiflash, "is_offline",
                                  g_ascii_strcasecmp(text_of(entry, "offline", ""), "true") == 0));
    return read_config(entry, kinds[kind].config_key, config, error) &&
           (!kinds[kind].is_tiflash || read_tiflash(import, entry, shared, config, error));
}

bool pd_read_topology(void *state, const Dump *dump, GError **error)
{
    PdImport *import = state;
    PdDeployment *deployment = &import->deployment;
    g_autoptr(Arena) arena = arena_new();
    const Tree *file = tree_from_yaml(arena, dump->text, dump->length, (SourceLocation){ dump->name, 1, 1 }, error);
    if (!file)
        return false;
    const Tree *topology = member(file, "topology") ? member(file, "topology") : file;
    const Tree *shared = member(topology, "server_configs");
    deployment->topology_file = imported_keep(import->imported, dump->name);
    import->version = MAX(import->version, pd_version_of(text_of(file, "tidb_version", NULL)));
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        const Tree *list = member(topology, kinds[kind].list);
        if (list && list->kind != TREE_LIST)
            return source_location_fail(list->location, error, "%s must be a list of servers", kinds[kind].list);
        for (size_t i = 0; list && i < list->count; i++)
            if (!read_server(import, list->items[i], shared, kind, error))
                return false;
    }
    if (json_object_size(deployment->servers) == 0)
        return input_error(dump->name, error,
                           "the topology has no tikv_servers at its top level, or none in that list");
    return read_pd_servers(deployment, member(topology, "pd_servers"), error) &&
           read_config(shared, "pd", deployment->pd_shared, error) &&
           read_config(shared, "tikv", deployment->tikv_shared, error) &&
           read_config(shared, "tiflash-learner", deployment->tiflash_shared, error);
}
