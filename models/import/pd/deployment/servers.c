/* What the topology and the servers' own files say of each store. A server's own word counts before a shared one, and
 * the topology, from which TiUP writes the files, before a file. */
#include "models/import/pd/pd_import.h"
#include "models/systems.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

#define LABEL_PREFIX "server.labels."
#define CAPACITY_KEY "raftstore.capacity"

/* TiKV still reads the first of each. */
static const char *const old_names[][2] = {
    { "raftstore.region-max-size", "coprocessor.region-max-size" },
    { "raftstore.region-split-size", "coprocessor.region-split-size" },
};

static void flatten_into(json_t *flat, const char *prefix, json_t *nested)
{
    EACH_MEMBER (nested, key, value) {
        g_autofree char *path = g_strconcat(prefix, *prefix ? "." : "", key, NULL);
        if (json_is_object(value))
            flatten_into(flat, path, value);
        else if (!json_is_null(value))
            json_object_set(flat, path, value);
    }
}

json_t *pd_flatten(json_t *nested)
{
    json_t *flat = json_object();
    flatten_into(flat, "", nested);
    return flat;
}

static const char *address_of(const PdStore *store)
{
    const char *address = json_text_at(store->json, "store/address");
    return address ? address : "";
}

static void add_stores(PdImport *import)
{
    uint64_t id = 0;
    EACH_MEMBER (import->deployment.servers, address, server) {
        PdStore *store = pd_store(import, ++id);
        store->has_invented_id = true;
        json_t *labels = json_true_at(server, "is_tiflash")
                             ? json_pack("[{ss ss}]", "key", "engine", "value", "tiflash")
                             : json_array();
        store->json = arena_json(import->arena,
                                 json_pack("{s{ss ss so}}", "store", "address", address, "state_name",
                                           json_true_at(server, "is_offline") ? "Offline" : "Up", "labels", labels));
    }
    imported_assume(import->imported,
                    "the topology's servers are empty stores, numbered from 1: add the output of pd-ctl store");
}

static bool match_stores(PdImport *import, GError **error)
{
    const PdDeployment *deployment = &import->deployment;
    if (!import->store_file)
        return input_error(deployment->topology_file, error,
                           "it has no store ids, by which %s names the servers; add the output of pd-ctl store",
                           import->region_file);
    g_autoptr(json_t) unmatched = json_copy(deployment->servers);
    for (GTreeNode *node = g_tree_node_first(import->stores_by_id); node; node = g_tree_node_next(node))
        json_object_del(unmatched, address_of(g_tree_node_value(node)));
    if (json_object_size(unmatched) == json_object_size(deployment->servers))
        return input_error(deployment->topology_file, error,
                           "it seems to be of another cluster than %s: no store has the address of one of its servers",
                           import->store_file);
    if (json_object_size(unmatched) > 0)
        imported_fact(import->imported, "servers of the topology that are not among the stores, left out: %zu",
                      json_object_size(unmatched));
    return true;
}

/* The first PD to lead gives the cluster its settings, and nothing shows which that was. */
bool pd_settle_pd_servers(PdImport *import, GError **error)
{
    PdDeployment *deployment = &import->deployment;
    EACH_ELEMENT (deployment->pd_servers, config)
        json_object_update_missing(config, deployment->pd_shared);
    EACH_ELEMENT (deployment->pd_servers, config)
        json_object_update(deployment->pd_shared, config);
    if (pd_has_running_config(import))
        return true;
    EACH_ELEMENT (deployment->pd_servers, config)
        EACH_MEMBER (deployment->pd_shared, key, value)
            if (pd_is_scheduling_key(key) && !json_equal(value, json_object_get(config, key)))
                return input_error(deployment->topology_file, error,
                                   "its pd_servers differ in %.200s, and only one of them counts; " PD_ADD_CONFIG, key);
    return true;
}

bool pd_find_servers(PdImport *import, GError **error)
{
    if (!import->deployment.topology_file)
        return true;
    if (g_tree_nnodes(import->stores_by_id) > 0)
        return match_stores(import, error);
    add_stores(import);
    return true;
}

/* Leaves in `common` only what `other` has too. */
static void keep_common(json_t *common, const json_t *other)
{
    g_autoptr(json_t) before = json_copy(common);
    EACH_MEMBER (before, key, value)
        if (!json_equal(value, json_object_get(other, key)))
            json_object_del(common, key);
}

static const char *file_address(const json_t *config)
{
    const char *advertised = json_text_at(config, "server.advertise-addr");
    return advertised && *advertised ? advertised : json_text_at(config, "server.addr");
}

static bool has_effect(const char *key)
{
    return g_str_has_prefix(key, LABEL_PREFIX) || system_modelled_setting(system_named(systems, "pd"), key, NULL);
}

/* The files by their stores' addresses, and under "" what holds for every store. One server's labels never do. */
static bool sort_files(const PdImport *import, json_t *by_address, GError **error)
{
    const json_t *files = import->deployment.tikv_files;
    json_t *common =
        json_array_size(files) > 0 ? json_copy(json_at(json_array_get(files, 0), "config")) : json_object();
    json_object_set_new(by_address, "", common);
    EACH_ELEMENT (files, file)
        keep_common(common, json_at(file, "config"));
    g_autoptr(json_t) addresses = json_object();
    EACH_POINTER (import->stores, const PdStore, store)
        json_object_set_new(addresses, address_of(store), json_true());
    EACH_ELEMENT (files, file) {
        json_t *config = json_at(file, "config");
        const char *address = file_address(config);
        bool is_placed = address && *address && json_object_get(addresses, address);
        if (is_placed)
            json_object_set(by_address, address, config);
        EACH_MEMBER (config, key, value) {
            if (g_str_has_prefix(key, LABEL_PREFIX))
                json_object_del(common, key);
            else if (!is_placed && !json_object_get(common, key) && has_effect(key))
                return input_error(json_text_at(file, "file"), error,
                                   "its %.200s differs from another tikv.toml, and its server.advertise-addr is no "
                                   "store's address; set that, or give the topology file instead",
                                   key);
        }
    }
    return true;
}

static json_t *gather_config(const PdImport *import, const PdStore *store, const json_t *files)
{
    const PdDeployment *deployment = &import->deployment;
    json_t *config = json_object();
    if (!store->is_tiflash)
        json_object_update(config, json_object_get(files, ""));
    json_object_update(config, json_object_get(files, *address_of(store) ? address_of(store) : "none"));
    json_object_update(config, store->is_tiflash ? deployment->tiflash_shared : deployment->tikv_shared);
    json_object_update(config, json_at(json_object_get(deployment->servers, address_of(store)), "config"));
    for (size_t i = 0; i < G_N_ELEMENTS(old_names); i++) {
        const char *text = json_text_at(config, old_names[i][0]);
        if (text && g_ascii_strtod(text, NULL) > 0)
            json_object_set(config, old_names[i][1], json_at(config, old_names[i][0]));
        json_object_del(config, old_names[i][0]);
    }
    return config;
}

/* PD's own list of a store's labels and its disk are the newer word. */
static bool describe_store(PdImport *import, PdStore *store, json_t *config, GError **error)
{
    EACH_MEMBER (config, key, value) {
        if (import->store_file || !store->json || !g_str_has_prefix(key, LABEL_PREFIX))
            continue;
        if (!json_is_string(value))
            return input_error("import", error, "%.200s must be one word", key);
        json_array_append_new(json_at(store->json, "store/labels"),
                              json_pack("{ss sO}", "key", key + strlen(LABEL_PREFIX), "value", value));
    }
    const char *text = json_text_at(config, CAPACITY_KEY);
    double bytes = json_number_at(config, CAPACITY_KEY);
    g_autoptr(GError) cause = NULL;
    if (text && !units_parse_bytes(text, &bytes, &cause))
        return input_error("import", error, CAPACITY_KEY " is not a size: %s", cause->message);
    if (bytes > 0 && !(store->capacity_bytes > 0)) {
        store->capacity_bytes = store->available_bytes = bytes;
        store->used_bytes = 0;
    }
    json_object_del(config, CAPACITY_KEY);
    return true;
}

bool pd_configure_stores(PdImport *import, GError **error)
{
    g_autoptr(json_t) files = json_object();
    if (!sort_files(import, files, error))
        return false;
    EACH_POINTER (import->stores, PdStore, store) {
        store->is_tiflash = pd_is_tiflash(store);
        store->config = arena_json(import->arena, gather_config(import, store, files));
        if (!describe_store(import, store, store->config, error))
            return false;
    }
    return true;
}

static bool is_per_store(const char *key)
{
    const Setting *row = system_modelled_setting(system_named(systems, "pd"), key, NULL);
    return row && row->reach != SETTING_CLUSTER_WIDE;
}

/* Only settings with an effect are written, as the files also hold paths and keys. */
static void draw_setting(PdImport *import, json_t *settings, const char *key, json_t *value)
{
    if (g_str_has_prefix(key, LABEL_PREFIX))
        return;
    if (has_effect(key))
        json_object_set(settings, key, value);
    else
        json_object_set(import->unwritten, key, value);
}

void pd_draw_server_settings(PdImport *import)
{
    g_autoptr(json_t) common = NULL;
    EACH_POINTER (import->stores, const PdStore, store) {
        if (store->node == IMPORTED_NO_NODE || store->is_tiflash)
            continue;
        common = common ? common : json_copy(store->config);
        keep_common(common, store->config);
    }
    EACH_MEMBER (common, key, value)
        draw_setting(import, import->imported->settings, key, value);
    EACH_POINTER (import->stores, const PdStore, store) {
        EACH_MEMBER (store->config, key, value) {
            /* The leader, which is on TiKV, decides what cannot be set for one store. */
            if (store->node != IMPORTED_NO_NODE && !json_equal(value, json_object_get(common, key)) &&
                (!store->is_tiflash || is_per_store(key)))
                draw_setting(import, imported_node(import->imported, (unsigned)store->node)->settings, key, value);
        }
    }
}
