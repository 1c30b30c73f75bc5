/* `pd-ctl scheduler show` and `scheduler config NAME`, and the config's own list: which schedulers run, and how. */
#include "models/import/pd/pd_import.h"
#include "models/import/setting_fate.h"
#include "models/import/unmodelled.h"

#define SCHEDULERS_KEY "schedule.schedulers-v2"
#define EVICT_LEADER "evict-leader-scheduler"
#define EVICT_SLOW "evict-slow-store-scheduler"
enum { MOST_SCHEDULERS = 5000 };

/* Those that run unless they are removed, each with the limit that stands for its absence, if one does. */
static const struct {
    const char *type, *limit;
} defaults[] = {
    { "balance-leader", "schedule.leader-schedule-limit" },
    { "balance-region", "schedule.region-schedule-limit" },
    { "hot-region", "schedule.hot-region-schedule-limit" },
    { "evict-slow-store", NULL },
    { "evict-stopping-store", NULL },
};

/* A scheduler's config does not name it, so a key does. The first that fits counts. */
static const char *const signs[][2] = {
    { "store-id-ranges", EVICT_LEADER },
    { "min-hot-byte-rate", "balance-hot-region-scheduler" },
    { "evict-stores", EVICT_SLOW },
    { "store-leader-id", "grant-hot-region-scheduler" },
    { "range-name", "scatter-range-scheduler" },
};

static const char *owner_of(const json_t *config)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (json_object_get(config, signs[i][0]))
            return signs[i][1];
    return json_at(config, "ranges") && json_at(config, "batch") ? "balance-leader-scheduler" : NULL;
}

static bool is_list_of_names(const json_t *json)
{
    EACH_ELEMENT (json, name)
        if (!json_is_string(name) ||
            !g_regex_match_simple("^(scatter-range-|[a-z-]+-scheduler(-\\d+)?$)", json_string_value(name), 0, 0))
            return false;
    return json_array_size(json) > 0;
}

/* As `scheduler show --status paused --timestamp` prints it. */
static bool is_list_of_pauses(const json_t *json)
{
    EACH_ELEMENT (json, pause)
        if (!json_text_at(pause, "name") || !json_at(pause, "resume_at"))
            return false;
    return json_array_size(json) > 0;
}

bool pd_knows_schedulers(const Dump *dump)
{
    return is_list_of_names(dump->json) || is_list_of_pauses(dump->json) || owner_of(dump->json);
}

static bool has_all(const json_t *names, const json_t *wanted)
{
    EACH_ELEMENT (wanted, name)
        if (!json_has_text(names, json_string_value(name)))
            return false;
    return true;
}

/* Without --timestamp, the paused schedulers look like a shorter list of those that run. */
static bool read_names(PdImport *import, const Dump *dump, GError **error)
{
    json_t *names = import->scheduler_names;
    if (json_array_size(dump->json) > MOST_SCHEDULERS)
        return input_error(dump->name, error, "past the limit of %d schedulers", MOST_SCHEDULERS);
    bool is_whole = has_all(dump->json, names), is_part = has_all(names, dump->json);
    if (dump->request && g_regex_match_simple("status[ =]+paused", dump->request, 0, 0)) {
        json_array_extend(import->paused_schedulers, dump->json);
        return true;
    }
    if (!is_whole && !is_part)
        return input_error(dump->name, error,
                           "it lists other schedulers than an earlier dump; keep only the newest output of pd-ctl "
                           "scheduler show without --status");
    if (is_whole != is_part)
        json_array_extend(import->paused_schedulers, is_part ? dump->json : names);
    if (is_whole) {
        json_array_clear(names);
        json_array_extend(names, dump->json);
    }
    return true;
}

bool pd_read_schedulers(void *state, const Dump *dump, GError **error)
{
    PdImport *import = state;
    if (is_list_of_names(dump->json))
        return read_names(import, dump, error);
    EACH_ELEMENT (dump->json, pause)
        json_array_append(import->paused_schedulers, json_at(pause, "name"));
    if (json_is_object(dump->json))
        json_object_set(import->scheduler_configs, owner_of(dump->json), dump->json);
    return true;
}

static char *type_of(const char *name)
{
    const char *end = strstr(name, "-scheduler");
    return g_str_has_prefix(name, "balance-hot-region") ? g_strdup("hot-region")
           : g_str_has_prefix(name, "scatter-range")    ? g_strdup("scatter-range")
                                                        : g_strndup(name, end ? (size_t)(end - name) : strlen(name));
}

/* By type: whether it runs. Those that no dump names are left out. */
static json_t *find_running(const PdImport *import)
{
    json_t *running = json_object();
    EACH_ELEMENT (json_object_get(import->config, SCHEDULERS_KEY), scheduler)
        json_object_set_new(running, json_text_at(scheduler, "type"),
                            json_boolean(!json_true_at(scheduler, "disable")));
    EACH_MEMBER (import->scheduler_configs, name, config) {
        g_autofree char *type = type_of(name);
        if (!json_object_get(running, type))
            json_object_set_new(running, type, json_true());
    }
    if (json_array_size(import->scheduler_names) == 0)
        return running;
    json_object_clear(running);
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        json_object_set_new(running, defaults[i].type, json_false());
    json_object_set_new(running, "evict-leader", json_false());
    EACH_ELEMENT (import->scheduler_names, name) {
        g_autofree char *type = type_of(json_string_value(name));
        json_object_set_new(running, type, json_true());
    }
    return running;
}

static void draw_scheduler(ImportedCluster *imported, const char *type, bool runs)
{
    size_t i = 0;
    while (i < G_N_ELEMENTS(defaults) && !g_str_equal(type, defaults[i].type))
        i++;
    bool is_default = i < G_N_ELEMENTS(defaults);
    if (runs == is_default || g_str_equal(type, "evict-leader"))
        return;
    g_autoptr(json_t) entry = json_pack("[{ss sb}]", "type", type, "disable", !runs);
    if (is_default && defaults[i].limit)
        json_object_set_new(imported->settings, defaults[i].limit, json_integer(0));
    else if (setting_fate(imported, HELD_BY_CLUSTER, SCHEDULERS_KEY, entry) == FATE_TAKEN)
        json_array_extend(json_member(imported->settings, SCHEDULERS_KEY, json_array), entry);
    else
        unmodelled_add(imported, type, "PD runs this scheduler");
}

static bool evict(PdImport *import, const char *id)
{
    const ImportedNode *node = pd_node_with_id(import, id);
    if (node && !json_has_text(json_object_get(import->imported->settings, PD_EVICTED_KEY), node->name))
        pd_append_to_setting(import->imported, PD_EVICTED_KEY, node->name);
    return node != NULL;
}

static bool has_key(const json_t *keys, size_t first)
{
    for (size_t i = first; i < json_array_size(keys); i++) {
        const json_t *item = json_array_get(keys, i);
        if (json_string_length(item) + json_string_length(json_at(item, "start-key")) +
                json_string_length(json_at(item, "end-key")) >
            0)
            return true;
    }
    return false;
}

static void refuse_ranges(PdImport *import, const char *type)
{
    unmodelled_add(import->imported, "scheduler-ranges", "%.80s works on a range of keys", type);
}

/* The config's list keeps the arguments with which a scheduler was first added, whatever has come or gone since. */
static void draw_arguments(PdImport *import, bool evicts)
{
    EACH_ELEMENT (json_object_get(import->config, SCHEDULERS_KEY), scheduler) {
        bool is_eviction = json_is_word_at(scheduler, "type", "evict-leader");
        bool is_balancer = json_is_word_at(scheduler, "type", "balance-leader") ||
                           json_is_word_at(scheduler, "type", "balance-region");
        const json_t *arguments = json_at(scheduler, "args");
        if (json_true_at(scheduler, "disable") || (is_eviction && (!evicts || import->knows_evictions)))
            continue;
        if ((is_eviction || is_balancer) && has_key(arguments, is_eviction))
            refuse_ranges(import, json_text_at(scheduler, "type"));
        if (is_eviction && evict(import, json_string_value(json_array_get(arguments, 0))))
            imported_assume(
                import->imported,
                "the store that the config names first for evict-leader is still evicted: " PD_ADD_EVICTIONS);
    }
}

static bool draw_evictions(PdImport *import, GError **error)
{
    json_t *stores = json_at(import->scheduler_configs, EVICT_LEADER "/store-id-ranges");
    EACH_MEMBER (stores, id, ranges) {
        if (has_key(ranges, 0))
            refuse_ranges(import, "evict-leader");
        if (!id[0] || id[strspn(id, G_CSET_DIGITS)])
            return input_error("import", error, "evict-leader's store-id-ranges has \"%.20s\", which is no store's id",
                               id);
        if (!evict(import, id))
            imported_fact(import->imported, "store %.20s is under evict-leader, but not among the stores", id);
    }
    return true;
}

static void draw_own_config(PdImport *import, const char *name, json_t *config)
{
    static const char *const states[] = { "store-id-ranges",
                                          "evict-stores",
                                          "name",
                                          "disabled",
                                          "paused-network-slow-stores",
                                          "evicted-network-slow-stores",
                                          NULL };
    EACH_MEMBER (config, key, value) {
        g_autofree char *setting = g_strconcat("schedulers.", name, ".", key, NULL);
        if (!g_strv_contains(states, key) && !json_is_null(value) &&
            !(g_str_equal(key, "ranges") && !has_key(value, 0)))
            json_object_set(import->imported->settings, setting, value);
    }
    EACH_ELEMENT (json_at(config, "evict-stores"), id) {
        g_autofree char *text = g_strdup_printf("%.0f", json_any_number(id));
        if (g_str_equal(name, EVICT_SLOW) && evict(import, text))
            imported_assume(import->imported, "store-%s, which evict-slow-store has evicted, stays without leaders",
                            text);
    }
}

bool pd_draw_schedulers(PdImport *import, GError **error)
{
    g_autoptr(json_t) running = find_running(import);
    EACH_MEMBER (running, type, runs)
        draw_scheduler(import->imported, type, json_is_true(runs));
    EACH_MEMBER (import->scheduler_configs, name, config) {
        g_autofree char *type = type_of(name);
        if (json_is_true(json_object_get(running, type)))
            draw_own_config(import, name, config);
    }
    const json_t *evicts = json_object_get(running, "evict-leader");
    import->knows_evictions =
        json_is_false(evicts) || json_at(import->scheduler_configs, EVICT_LEADER "/store-id-ranges");
    draw_arguments(import, json_is_true(evicts));
    return !json_is_true(evicts) || draw_evictions(import, error);
}
