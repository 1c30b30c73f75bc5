/* `pd-ctl config show` and `pd-ctl store limit`: settings, under today's names. */
#include <math.h>
#include <string.h>

#include "models/import/pd/pd_import.h"

/* Releases whose defaults are not today's. TiKV's own settings are in no dump. */
static const struct {
    int before_version;
    const char *key, *value;
} old_defaults[] = {
    { 804, "coprocessor.region-split-size", "96MiB" },
    { 804, "schedule.max-merge-region-size", "20" },
    { 500, PD_FORMULA_KEY, "v1" },
};

static const struct {
    const char *scheduler, *limit;
} scheduler_limits[] = {
    { "balance-leader", "schedule.leader-schedule-limit" },
    { "balance-region", "schedule.region-schedule-limit" },
    { "hot-region", "schedule.hot-region-schedule-limit" },
};

/* Up to 2.1, and from `config show schedule` or `replication`, a section stands alone. */
static json_t *section(json_t *json, const char *name, const char *own_key)
{
    return json_object_get(json, own_key) ? json : json_object_get(json, name);
}

bool pd_knows_config(const Dump *dump)
{
    static const char *const signs[] = { "leader-schedule-limit",          "max-replicas",
                                         "schedule/leader-schedule-limit", "schedule/store-limit",
                                         "schedule/schedulers-v2",         "replication/max-replicas",
                                         "label-property/reject-leader",   "reject-leader" };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (json_at(dump->json, signs[i]))
            return true;
    return false;
}

static bool check_limits(const PdImport *import, const Dump *dump, GError **error)
{
    EACH_MEMBER (import->store_limits, id, limit) {
        const char *odd = json_find_non_amount(limit, (const char *const[]){ "add-peer", "remove-peer", "rate", NULL });
        if (odd)
            return input_error(dump->name, error, "store %.20s: %s " NOT_AN_AMOUNT, id, odd);
    }
    return true;
}

static void read_section(PdImport *import, const char *name, json_t *values)
{
    EACH_MEMBER (values, key, value) {
        bool is_negated = g_str_has_prefix(key, "disable-");
        g_autofree char *flat =
            g_strconcat(name, is_negated ? ".enable-" : ".", key + (is_negated ? strlen("disable-") : 0), NULL);
        if (g_str_equal(key, "store-limit"))
            json_object_update(import->store_limits, value);
        else if (g_str_equal(key, "store-balance-rate") && json_any_number(value) > 0)
            json_object_set(import->config, "schedule.store-limit", value);
        else
            json_object_set_new(import->config, flat,
                                is_negated ? json_boolean(!json_true_at(values, key)) : json_incref(value));
    }
}

bool pd_read_config(void *state, const Dump *dump, GError **error)
{
    PdImport *import = state;
    json_t *schedule = section(dump->json, "schedule", "leader-schedule-limit");
    read_section(import, "schedule", schedule);
    read_section(import, "replication", section(dump->json, "replication", "max-replicas"));
    /* An excerpt that lacks the formula says nothing of it. */
    if (json_object_get(schedule, "leader-schedule-limit") &&
        json_string_length(json_object_get(import->config, PD_FORMULA_KEY)) == 0)
        json_object_set_new(import->config, PD_FORMULA_KEY, json_string("v1"));
    json_t *properties = section(dump->json, "label-property", "reject-leader");
    if (json_object_get(properties, "reject-leader"))
        json_object_set(import->config, "reject-leader", json_object_get(properties, "reject-leader"));
    return check_limits(import, dump, error);
}

bool pd_knows_limits(const Dump *dump)
{
    void *first = json_object_iter(dump->json);
    const json_t *limit = json_object_iter_value(first);
    return first && g_ascii_isdigit(*json_object_iter_key(first)) &&
           (json_object_get(limit, "add-peer") || json_object_get(limit, "rate"));
}

bool pd_read_limits(void *state, const Dump *dump, GError **error)
{
    json_object_update(((PdImport *)state)->store_limits, dump->json);
    return check_limits(state, dump, error);
}

double pd_setting_number(const PdImport *import, const char *key, double fallback)
{
    double number = json_any_number(json_object_get(import->imported->settings, key));
    return isnan(number) ? fallback : number;
}

GStrv pd_location_labels(const PdImport *import)
{
    return imported_split_words(json_object_get(import->imported->settings, PD_LOCATIONS_KEY));
}

bool pd_uses_rules(const PdImport *import)
{
    const char *key = "replication.enable-placement-rules";
    const json_t *settings = import->imported->settings;
    return !json_is_false(json_at(settings, key)) && !json_is_word_at(settings, key, "false");
}

static ImportedNode *node_with_id(const PdImport *import, const char *text)
{
    uint64_t id = text ? g_ascii_strtoull(text, NULL, 10) : 0;
    const PdStore *store = g_tree_lookup(import->stores_by_id, &id);
    return store && store->node != IMPORTED_NO_NODE ? import->imported->nodes->pdata[store->node] : NULL;
}

static double rate_of(const json_t *limit)
{
    return fmax(json_number_at(limit, "add-peer"), json_number_at(limit, "rate"));
}

/* The rate of most stores becomes the cluster's, so that one setting changes it. */
static void draw_store_limits(PdImport *import)
{
    double usual = NAN;
    unsigned lead = 0, uneven = 0;
    EACH_MEMBER (import->store_limits, id, limit) {
        if (!node_with_id(import, id) || !(rate_of(limit) > 0))
            continue;
        usual = lead == 0 ? rate_of(limit) : usual;
        lead = rate_of(limit) == usual ? lead + 1 : lead - 1;
    }
    if (!isnan(usual))
        json_object_set_new(import->imported->settings, "schedule.store-limit", json_real(usual));
    if (!json_object_get(import->imported->settings, "schedule.store-limit"))
        imported_assume(import->imported, "the default store limit: add the output of pd-ctl config show all");
    EACH_MEMBER (import->store_limits, id, limit) {
        ImportedNode *node = node_with_id(import, id);
        if (node && rate_of(limit) > 0 && rate_of(limit) != usual)
            json_object_set_new(node->settings, "schedule.store-limit", json_real(rate_of(limit)));
        uneven += node && fabs(json_number_at(limit, "remove-peer") - rate_of(limit)) > 0;
    }
    if (uneven > 0)
        imported_assume(import->imported, "stores with two limits remove peers at their add-peer rate (%u)", uneven);
}

void pd_append_to_setting(ImportedCluster *imported, const char *key, const char *word)
{
    json_array_append_new(json_member(imported->settings, key, json_array), json_string(word));
}

static void draw_scheduler(PdImport *import, const json_t *scheduler)
{
    const char *type = json_text_at(scheduler, "type");
    bool is_off = json_true_at(scheduler, "disable");
    for (size_t i = 0; is_off && i < G_N_ELEMENTS(scheduler_limits); i++)
        if (g_strcmp0(type, scheduler_limits[i].scheduler) == 0)
            json_object_set_new(import->imported->settings, scheduler_limits[i].limit, json_integer(0));
    if (is_off ? g_regex_match_simple("^evict-(slow|stopping)-store$", type ? type : "", 0, 0)
               : g_strcmp0(type, "label") == 0)
        json_array_append_new(json_member(import->imported->settings, "schedule.schedulers-v2", json_array),
                              json_pack("{ss sb}", "type", type, "disable", is_off));
    const ImportedNode *node = node_with_id(import, json_string_value(json_array_get(json_at(scheduler, "args"), 0)));
    if (!is_off && node && g_strcmp0(type, "evict-leader") == 0)
        pd_append_to_setting(import->imported, "schedulers.evict-leader-scheduler.stores", node->name);
}

static void draw_rejection(ImportedCluster *imported, const json_t *label)
{
    const char *written = json_text_at(label, "key"), *value = json_text_at(label, "value");
    if (!written || !value)
        return;
    g_autofree char *key = g_ascii_strdown(written, -1);
    g_autofree char *setting = g_strconcat("label-property.reject-leader.", key, NULL);
    pd_append_to_setting(imported, setting, pd_label_alias(imported, key, value));
}

void pd_draw_config(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    EACH_MEMBER (import->config, key, value) {
        if (json_is_number(value) || json_is_boolean(value)) {
            json_object_set(imported->settings, key, value);
        } else if (json_string_length(value) > 0) {
            /* Labels are named in any letter case, and the stores' are written in lower case. */
            g_autofree char *text = g_ascii_strdown(json_string_value(value), -1);
            json_object_set_new(imported->settings, key, json_string(g_strstrip(text)));
        }
    }
    if (json_object_size(import->config) == 0)
        imported_assume(imported, "PD's default settings: add the output of pd-ctl config show all");
    for (size_t i = 0; import->version > 0 && i < G_N_ELEMENTS(old_defaults); i++) {
        if (import->version >= old_defaults[i].before_version ||
            json_object_get(imported->settings, old_defaults[i].key))
            continue;
        json_object_set_new(imported->settings, old_defaults[i].key, json_string(old_defaults[i].value));
        imported_assume(imported, "%s is %s, the default of version %d.%d", old_defaults[i].key, old_defaults[i].value,
                        import->version / 100, import->version % 100);
    }
    draw_store_limits(import);
    const json_t *schedulers = json_object_get(import->config, "schedule.schedulers-v2");
    EACH_ELEMENT (schedulers, scheduler)
        draw_scheduler(import, scheduler);
    const json_t *rejections = json_object_get(import->config, "reject-leader");
    EACH_ELEMENT (rejections, rejection)
        draw_rejection(imported, rejection);
}
