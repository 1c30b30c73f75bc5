/* `pd-ctl store`: nodes, their states and their disks. */
#include <math.h>
#include <stdlib.h>

#include "models/import/pd/pd_import.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

/* A store whose last heartbeat is this much older than the newest is silent, whatever its state says. */
#define SILENCE_S 60
/* A store that has been up for less, beside others that have been for far longer, is still being filled. */
#define YOUTH_S 1800
enum { FAR_LONGER = 10 };

PdStore *pd_store(PdImport *import, uint64_t id)
{
    PdStore *store = g_tree_lookup(import->stores_by_id, &id);
    if (!store) {
        store = arena_alloc(import->arena, 1, sizeof *store);
        *store = (PdStore){ id, NULL, NAN, NAN, NAN, NAN, NAN, NAN, .node = IMPORTED_NO_NODE };
        g_tree_insert(import->stores_by_id, &store->id, store);
    }
    return store;
}

ImportedNode *pd_node_with_id(const PdImport *import, const char *id)
{
    uint64_t number = id ? g_ascii_strtoull(id, NULL, 10) : 0;
    const PdStore *store = g_tree_lookup(import->stores_by_id, &number);
    return store && store->node != IMPORTED_NO_NODE ? import->imported->nodes->pdata[store->node] : NULL;
}

bool pd_knows_stores(const Dump *dump)
{
    const json_t *list = json_at(dump->json, "stores");
    const json_t *first = list ? json_array_get(list, 0) : dump->json;
    return (json_at(first, "store/id") && json_at(first, "status")) || (list && json_at(dump->json, "count"));
}

static bool read_size(const Dump *dump, const PdStore *store, const char *path, double *bytes, GError **error)
{
    const char *text = json_text_at(store->json, path);
    *bytes = json_number_at(store->json, path);
    if (text && *bytes > floor(*bytes))
        return input_error(dump->name, error, "store %" G_GUINT64_FORMAT ": %s has a point but no unit", store->id,
                           path);
    g_autoptr(GError) cause = NULL;
    return ((!text || units_parse_bytes(text, bytes, &cause)) && !(*bytes < 0 || *bytes > MOST_AMOUNT)) ||
           input_error(dump->name, error, "store %" G_GUINT64_FORMAT ": %s is not a size: %s", store->id, path,
                       cause ? cause->message : "it " NOT_AN_AMOUNT);
}

int pd_version_of(const char *text)
{
    char *end = NULL;
    long major = text ? strtol(text + (*text == 'v'), &end, 10) : 0;
    long minor = end && *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return (int)(CLAMP(major, 0, 99) * 100 + CLAMP(minor, 0, 99));
}

/* PD takes no space in a label, so any has come with copying or editing. */
static void trim_labels(json_t *labels)
{
    static const char *const parts[] = { "key", "value" };
    EACH_ELEMENT (labels, label)
        for (size_t part = 0; part < G_N_ELEMENTS(parts); part++) {
            json_t *text = json_at(label, parts[part]);
            if (!json_is_string(text))
                continue;
            g_autoptr(GString) trimmed = g_string_new(json_string_value(text));
            g_string_replace(trimmed, "\u00a0", " ", 0);
            json_string_set(text, g_strstrip(trimmed->str));
        }
}

static bool has_label_twice(const json_t *labels)
{
    g_autoptr(json_t) seen = json_object();
    EACH_ELEMENT (labels, label) {
        g_autofree char *key = g_ascii_strdown(json_text_at(label, "key") ? json_text_at(label, "key") : "", -1);
        if (json_object_get(seen, key) && !json_equal(json_object_get(seen, key), json_at(label, "value")))
            return true;
        json_object_set(seen, key, json_at(label, "value"));
    }
    return false;
}

/* `seen` has the stores of this file. */
static bool check_store(const Dump *dump, json_t *json, json_t *seen, GError **error)
{
    static const char *const amounts[] = { "status/region_count",  "status/leader_count",  "status/region_size",
                                           "status/region_weight", "status/leader_weight", NULL };
    if (json_id_at(json, "store/id") == 0)
        return input_error(dump->name, error, "a store has no whole number as its id");
    g_autofree char *name = g_strdup_printf("store %" G_GUINT64_FORMAT, json_id_at(json, "store/id"));
    const char *odd = json_find_non_amount(json, amounts);
    if (odd || (odd = json_find_non_number(json, (const char *const[]){ "store/last_heartbeat", NULL })))
        return input_error(dump->name, error, "%s: %s " NOT_AN_AMOUNT, name, odd);
    if (has_label_twice(json_at(json, "store/labels")))
        return input_error(dump->name, error, "%s has two values for one label; keep one of them", name);
    if (json_object_get(seen, name) && !json_equal(json_object_get(seen, name), json))
        return input_error(dump->name, error, "%s is listed twice, with other values; keep one of them", name);
    json_object_set(seen, name, json);
    return json_object_size(seen) <= SCENARIO_MAX_NODES ||
           input_error(dump->name, error, "past the limit of %d stores", SCENARIO_MAX_NODES);
}

static bool read_store(PdImport *import, const Dump *dump, json_t *json, GError **error)
{
    PdStore *store = pd_store(import, json_id_at(json, "store/id"));
    if (store->json && g_strcmp0(json_text_at(json, "store/address"), json_text_at(store->json, "store/address")) != 0)
        return input_error(dump->name, error,
                           "it seems to be of another cluster than %s: store %" G_GUINT64_FORMAT " has another address",
                           import->store_file, store->id);
    store->json = arena_json(import->arena, json_incref(json));
    /* Up to 3.0 a zero is left out. */
    store->region_count = fmax(json_number_at(json, "status/region_count"), 0);
    store->leader_count = fmax(json_number_at(json, "status/leader_count"), 0);
    store->region_mib = fmax(json_number_at(json, "status/region_size"), 0);
    import->version = MAX(import->version, pd_version_of(json_text_at(json, "store/version")));
    if (!read_size(dump, store, "status/capacity", &store->capacity_bytes, error) ||
        !read_size(dump, store, "status/available", &store->available_bytes, error) ||
        !read_size(dump, store, "status/used_size", &store->used_bytes, error))
        return false;
    if (!(store->capacity_bytes > 0)) {
        store->capacity_bytes = store->available_bytes = store->used_bytes = NAN;
        return true;
    }
    store->available_bytes = fmin(fmax(store->available_bytes, 0), store->capacity_bytes);
    if (isnan(store->used_bytes))
        store->used_bytes = store->capacity_bytes - store->available_bytes;
    return true;
}

bool pd_read_stores(void *state, const Dump *dump, GError **error)
{
    PdImport *import = state;
    if (!import->store_file)
        import->store_file = imported_keep(import->imported, dump->name);
    const json_t *list = json_at(dump->json, "stores");
    g_autoptr(json_t) seen = json_object();
    for (size_t i = 0; i < (list ? json_array_size(list) : 1); i++) {
        json_t *json = list ? json_array_get(list, i) : dump->json;
        trim_labels(json_at(json, "store/labels"));
        if (!check_store(dump, json, seen, error) || !read_store(import, dump, json, error))
            return false;
    }
    return true;
}

/* NULL if it is blank, which to PD is no label. */
static const char *label_value(const json_t *label)
{
    const char *value = json_text_at(label, "value");
    return value && *value ? value : NULL;
}

char *pd_store_label(const PdStore *store, const char *key)
{
    const json_t *labels = json_at(store->json, "store/labels");
    EACH_ELEMENT (labels, label) {
        const char *own = json_text_at(label, "key");
        const char *value = label_value(label);
        if (own && value && g_ascii_strcasecmp(own, key) == 0)
            return g_ascii_strdown(value, -1);
    }
    return NULL;
}

/* Without a dump of the store: only TiFlash keeps nothing but learners. */
bool pd_is_tiflash(const PdStore *store)
{
    g_autofree char *engine = pd_store_label(store, "engine");
    return store->json ? engine && g_str_has_prefix(engine, "tiflash")
                       : store->learners > 0 && store->voters == 0 && !store->has_pending_peer;
}

static bool is_in_state(const PdStore *store, const char *state)
{
    return json_is_word_at(store->json, "store/state_name", state);
}

static void draw_node(ImportedCluster *imported, PdStore *store)
{
    g_autofree char *name = g_strdup_printf("store-%" G_GUINT64_FORMAT, store->id);
    store->node = (int)imported->nodes->len;
    ImportedNode *node = imported_add_node(imported, name);
    const char *address = json_text_at(store->json, "store/address");
    node->remark = !store->json ? "invented"
                   : address    ? imported_keep(imported, imported_alias(imported, "address", address))
                                : NULL;
    node->store_id = store->has_invented_id ? 0 : store->id;
    node->capacity_bytes = store->capacity_bytes;
    if (store->is_tiflash && !store->json)
        json_object_set_new(node->labels, "engine", json_string("tiflash"));
    const json_t *labels = json_at(store->json, "store/labels");
    EACH_ELEMENT (labels, label) {
        const char *written = json_text_at(label, "key");
        const char *value = label_value(label);
        g_autofree char *key = g_ascii_strdown(written ? written : "", -1);
        if (*key && value)
            json_object_set_new(node->labels, key, json_string(pd_label_alias(imported, key, value)));
    }
    static const char *const weights[][2] = { { "status/leader_weight", "leader-weight" },
                                              { "status/region_weight", "region-weight" } };
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++) {
        double weight = json_number_at(store->json, weights[i][0]);
        if (weight >= 0 && weight != 1)
            json_object_set_new(node->settings, weights[i][1], json_real(weight));
    }
}

const char *pd_label_alias(ImportedCluster *imported, const char *key, const char *value)
{
    if (!imported->anonymise || g_str_equal(key, "engine"))
        return value;
    g_autofree char *folded = g_ascii_strdown(value, -1);
    return imported_alias(imported, key, folded);
}

static void add_event(ImportedCluster *imported, const char *action, json_t *names, const char *assumption)
{
    if (json_array_size(names) == 0)
        return;
    json_array_append_new(imported->events, json_pack("{s:i, s:{s:O}}", "at", 0, action, "nodes", names));
    imported_assume(imported, "%s (%zu)", assumption, json_array_size(names));
}

/* Seconds since 1970, or NAN. */
static double timestamp_s(const PdStore *store, const char *path)
{
    const char *text = json_text_at(store->json, path);
    g_autoptr(GDateTime) timestamp = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    return timestamp ? (double)g_date_time_to_unix(timestamp) : NAN;
}

static double heartbeat_s(const PdStore *store)
{
    return fmax(json_number_at(store->json, "store/last_heartbeat") / 1e9,
                timestamp_s(store, "status/last_heartbeat_ts"));
}

static double uptime_s(const PdStore *store)
{
    const char *text = json_text_at(store->json, "status/uptime");
    SimTime uptime_ns = 0;
    return text && units_parse_time(text, &uptime_ns, NULL)
               ? (double)uptime_ns / 1e9
               : heartbeat_s(store) - timestamp_s(store, "status/start_ts");
}

/* A dead store that is being deleted says Offline. */
static bool is_silent(const PdStore *store, double newest_s)
{
    if (!store->json)
        return !store->has_leader && 2 * store->down_peers > store->voters + store->learners;
    return is_in_state(store, "Down") || is_in_state(store, "Disconnected") ||
           (is_in_state(store, "Offline") && heartbeat_s(store) < newest_s - SILENCE_S);
}

static bool is_copying(const PdStore *store)
{
    static const char *const signs[] = { "status/sending_snap_count", "status/receiving_snap_count",
                                         "status/applying_snap_count" };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (json_number_at(store->json, signs[i]) > 0)
            return true;
    return store->learners > 0 && !store->is_tiflash && (store->has_pending_peer || store->learners < store->voters);
}

static void judge_store(PdImport *import, PdStore *store, double newest_s, double longest_up_s)
{
    if (is_in_state(store, "Tombstone"))
        return;
    bool is_going = is_silent(store, newest_s) || is_in_state(store, "Offline");
    bool is_young = !is_going && uptime_s(store) < fmin(YOUTH_S, longest_up_s / FAR_LONGER);
    bool has_peers = store->region_count > 0 || store->voters + store->learners > 0;
    store->is_in_flux = is_going || is_young;
    /* A disconnected store may be back in a moment. */
    import->is_copying |=
        is_young || is_copying(store) || (is_going && has_peers) || is_in_state(store, "Disconnected");
}

void pd_draw_stores(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    g_autoptr(json_t) silent = json_array();
    g_autoptr(json_t) offline = json_array();
    double newest_s = 0, longest_up_s = 0;
    unsigned unlisted = 0, stateless = 0, flashes = 0, spent = 0;
    EACH_POINTER (import->stores, PdStore, store) {
        newest_s = fmax(newest_s, heartbeat_s(store));
        longest_up_s = fmax(longest_up_s, uptime_s(store));
    }
    import->longest_up_s = longest_up_s;
    EACH_POINTER (import->stores, PdStore, store)
        judge_store(import, store, newest_s, longest_up_s);
    EACH_POINTER (import->stores, PdStore, store) {
        if (is_in_state(store, "Tombstone"))
            continue;
        /* It has no peers then. Its event would only shift the times of the user's own. */
        if (store->is_in_flux && !import->is_copying) {
            spent++;
            continue;
        }
        draw_node(imported, store);
        const char *name = imported_node(imported, (unsigned)store->node)->name;
        bool is_dead = is_silent(store, newest_s), is_offline = is_in_state(store, "Offline");
        unlisted += !store->json;
        flashes += !store->json && store->is_tiflash;
        stateless += store->json && !is_dead && !is_offline && !is_in_state(store, "Up");
        if (is_offline)
            json_array_append_new(offline, json_string(name));
        if (is_dead)
            json_array_append_new(silent, json_string(name));
    }
    if (spent > 0)
        imported_fact(imported, "down or offline stores without a peer, left out: %u", spent);
    add_event(imported, "drain", offline, "offline stores are deleted at time 0");
    add_event(imported, "fail", silent, "stores that are down or silent fail at time 0, so PD's timers start again");
    if (stateless > 0)
        imported_assume(imported, "stores whose state_name is missing or unknown are up (%u)", stateless);
    if (unlisted > 0 && import->regions->len > 0)
        imported_assume(
            imported,
            "stores that only the regions name have no labels, and are up unless most of their peers are down (%u)",
            unlisted);
    if (flashes > 0)
        imported_assume(imported, "stores with nothing but learners are TiFlash (%u): add the output of pd-ctl store",
                        flashes);
}

static json_t *set_replicas(double count)
{
    return json_pack("{s:i, s:{s:{s:i}}}", "at", 0, "set", "settings", PD_REPLICAS_KEY, (int)count);
}

/* PD refuses a delete that leaves too few stores, but these are offline already, and stay so until one is added. */
void pd_allow_offline_stores(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    size_t offline = json_array_size(json_at(json_array_get(imported->events, 0), "drain/nodes"));
    double remaining = (double)(imported->nodes->len - offline);
    double replicas = fmin(pd_setting_number(import, PD_REPLICAS_KEY, PD_DEFAULT_REPLICAS), SCENARIO_MAX_COPIES);
    if (offline == 0 || remaining == 0 || remaining >= replicas)
        return;
    json_array_insert_new(imported->events, 0, set_replicas(remaining));
    json_array_insert_new(imported->events, 2, set_replicas(replicas));
    imported_fact(imported, "too few stores remain to take the offline ones' peers; " PD_REPLICAS_KEY
                            " is lowered for the instant of their deletion, which PD would refuse");
}

/* One ratio serves all regions. A little under the mean lets most stores keep the free space that they report. */
static double choose_compression(const PdImport *import)
{
    double used_bytes = 0, logical_bytes = 0, keeps_free = INFINITY, fits = 1000;
    EACH_POINTER (import->stores, const PdStore, store) {
        if (!(store->capacity_bytes > 0 && store->placed_bytes > 0))
            continue;
        fits = fmin(fits, store->capacity_bytes / store->placed_bytes);
        if (store->is_tiflash)
            continue;
        used_bytes += store->used_bytes;
        logical_bytes += fmax(store->placed_bytes, store->region_mib * MIB);
        keeps_free = fmin(keeps_free, (store->capacity_bytes - store->available_bytes) / store->placed_bytes);
    }
    double mean = used_bytes > 0 ? used_bytes / logical_bytes : 1;
    return fmax(floor(fmin(CLAMP(keeps_free, 0.8 * mean, mean), fits) * 1e4), 1) / 1e4;
}

static void assume_roomy_disks(const PdImport *import)
{
    double fullest_bytes = 0;
    EACH_POINTER (import->stores, PdStore, store)
        fullest_bytes = fmax(fullest_bytes, store->placed_bytes);
    double roomy_tib = fmax(1, ceil(2 * fullest_bytes * import->compression / TIB));
    unsigned without_disk = 0;
    EACH_POINTER (import->imported->nodes, ImportedNode, node) {
        without_disk += !(node->capacity_bytes > 0);
        node->capacity_bytes = node->capacity_bytes > 0 ? node->capacity_bytes : roomy_tib * TIB;
    }
    if (without_disk > 0)
        imported_assume(import->imported, "stores that report no disk have %.0ftb (%u)", roomy_tib, without_disk);
}

void pd_draw_disks(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    double compression = import->compression = choose_compression(import);
    assume_roomy_disks(import);
    for (guint i = 0; compression != 1 && i < imported->data->len; i++)
        g_array_append_val(((ImportedData *)imported->data->pdata[i])->compression, compression);
    unsigned fuller = 0;
    EACH_POINTER (import->stores, const PdStore, store) {
        ImportedNode *node = store->node == IMPORTED_NO_NODE ? NULL : imported->nodes->pdata[store->node];
        double other_bytes = store->capacity_bytes - store->available_bytes - store->placed_bytes * compression;
        if (node && !isnan(other_bytes)) {
            node->used_bytes = floor(fmax(other_bytes, 0));
            fuller += other_bytes < -0.01 * store->capacity_bytes;
        }
    }
    if (imported->data->len > 0)
        imported_assume(imported, "every region takes %.0f%% of its size on disk", compression * 100);
    if (fuller > 0)
        imported_fact(imported, "stores that start fuller than the dump says, by over 1%% of the disk: %u", fuller);
}
