/* `pd-ctl config show` and `pd-ctl store limit`: settings, under today's names. */
#include <math.h>
#include <string.h>

#include "models/import/pd/pd_import.h"
#include "models/pd/extension.h"

#define MODE_KEY "replication-mode.replication-mode"
#define KEY_TYPE_KEY "pd-server.key-type"
#define REJECTIONS_KEY "label-property.reject-leader"
#define MERGE_KEYS_KEY "schedule.max-merge-region-keys"
#define LIFTED_LIMIT 1e8

/* Releases whose defaults are not today's. */
static const struct {
    int before_version;
    const char *key, *value;
} old_defaults[] = {
    { 804, "coprocessor.region-split-size", "96MiB" },
    { 804, "schedule.max-merge-region-size", "20" },
    { 500, PD_FORMULA_KEY, "v1" },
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

bool pd_is_scheduling_key(const char *key)
{
    return g_str_has_prefix(key, "schedule.") || g_str_has_prefix(key, "replication.") || g_str_equal(key, MODE_KEY) ||
           g_str_equal(key, KEY_TYPE_KEY) || g_str_equal(key, REJECTIONS_KEY);
}

static void read_setting(PdImport *import, const char *key, json_t *value)
{
    const char *negated = strstr(key, ".disable-");
    if (negated) {
        g_autofree char *flat =
            g_strdup_printf("%.*s.enable-%s", (int)(negated - key), key, negated + strlen(".disable-"));
        g_autoptr(json_t) holder = json_pack("{sO}", "value", value);
        json_object_set_new(import->config, flat, json_boolean(!json_true_at(holder, "value")));
    } else if (g_str_equal(key, "schedule.store-limit")) {
        json_object_update(import->store_limits, value);
    } else if (g_str_equal(key, "schedule.schedulers-payload")) {
        json_object_update_missing(import->scheduler_configs, value);
    } else if (g_str_equal(key, "schedule.store-balance-rate") && json_any_number(value) > 0) {
        json_object_set(import->config, "schedule.store-limit", value);
    } else {
        json_object_set(import->config, g_str_equal(key, "schedule.schedulers") ? "schedule.schedulers-v2" : key,
                        value);
    }
}

static void read_section(PdImport *import, const char *name, json_t *values)
{
    EACH_MEMBER (values, key, value) {
        g_autofree char *flat = g_strconcat(name, ".", key, NULL);
        if (pd_is_scheduling_key(flat))
            read_setting(import, flat, value);
    }
}

bool pd_read_config(void *state, const Dump *dump, GError **error)
{
    PdImport *import = state;
    json_t *schedule = section(dump->json, "schedule", "leader-schedule-limit");
    read_section(import, "schedule", schedule);
    read_section(import, "replication", section(dump->json, "replication", "max-replicas"));
    read_section(import, "replication-mode", json_at(dump->json, "replication-mode"));
    read_section(import, "pd-server", json_at(dump->json, "pd-server"));
    /* An excerpt that lacks the formula says nothing of it. */
    if (json_object_get(schedule, "leader-schedule-limit") &&
        json_string_length(json_object_get(import->config, PD_FORMULA_KEY)) == 0)
        json_object_set_new(import->config, PD_FORMULA_KEY, json_string("v1"));
    read_section(import, "label-property", section(dump->json, "label-property", "reject-leader"));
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

static double rate_of(const json_t *limit)
{
    return fmax(json_number_at(limit, "add-peer"), json_number_at(limit, "rate"));
}

/* The rate of most stores becomes the cluster's, so that one setting changes it. */
static void draw_store_limits(PdImport *import)
{
    double usual = NAN;
    unsigned lead = 0;
    EACH_MEMBER (import->store_limits, id, limit) {
        const ImportedNode *node = pd_node_with_id(import, id);
        if (!node || json_is_word_at(node->labels, "engine", "tiflash") || !(rate_of(limit) > 0))
            continue;
        usual = lead == 0 ? rate_of(limit) : usual;
        lead = rate_of(limit) == usual ? lead + 1 : lead - 1;
    }
    if (!isnan(usual))
        json_object_set_new(import->imported->settings, "schedule.store-limit", json_real(usual));
    if (!json_object_get(import->imported->settings, "schedule.store-limit"))
        imported_assume(import->imported, "the default store limit: add the output of pd-ctl config show all");
    EACH_MEMBER (import->store_limits, id, limit) {
        ImportedNode *node = pd_node_with_id(import, id);
        if (node && rate_of(limit) > 0 && rate_of(limit) != usual)
            json_object_set_new(node->settings, "schedule.store-limit", json_real(rate_of(limit)));
        double removals = json_number_at(limit, "remove-peer");
        /* `store delete` lifts that limit, as the model's drain does. */
        if (node && removals > 0 && removals < LIFTED_LIMIT && removals != rate_of(limit))
            json_object_set_new(node->settings, REMOVE_LIMIT_KEY, json_real(removals));
    }
}

void pd_append_to_setting(ImportedCluster *imported, const char *key, const char *word)
{
    json_array_append_new(json_member(imported->settings, key, json_array), json_string(word));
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

bool pd_has_running_config(const PdImport *import)
{
    return json_object_get(import->config, "schedule.leader-schedule-limit") != NULL;
}

/* PD reads its file only when the cluster is founded, and keeps its settings in etcd from then on. */
static void read_deployed_config(PdImport *import)
{
    g_autoptr(json_t) deployed = json_copy(import->deployment.pd_file);
    json_object_update(deployed, import->deployment.pd_shared);
    if (json_object_size(deployed) == 0)
        return;
    if (pd_has_running_config(import)) {
        imported_fact(import->imported,
                      "PD's settings are those of its running config, not of its file or the topology");
        return;
    }
    g_autoptr(json_t) running = json_copy(import->config);
    EACH_MEMBER (deployed, key, value) {
        g_auto(GStrv) parts = g_strsplit(key, ".", 0);
        if (g_str_has_prefix(key, "schedule.store-limit.") && g_strv_length(parts) == 4)
            json_object_set(json_member(import->store_limits, parts[2], json_object), parts[3], value);
        else if (pd_is_scheduling_key(key))
            read_setting(import, key, value);
    }
    json_object_update(import->config, running);
    imported_assume(import->imported, "PD's settings have not been changed since it was deployed: " PD_ADD_CONFIG);
}

static void settle_merge_settings(PdImport *import)
{
    json_t *settings = import->imported->settings;
    /* PD prints the keys that follow from the size. Written down, they would no longer follow it. */
    if (pd_setting_number(import, MERGE_KEYS_KEY, NAN) ==
        pd_setting_number(import, "schedule.max-merge-region-size", NAN) * KEYS_PER_MIB)
        json_object_del(settings, MERGE_KEYS_KEY);
    /* Only keys of the type `table` have tables to keep apart. */
    if (json_is_word_at(settings, KEY_TYPE_KEY, "raw") || json_is_word_at(settings, KEY_TYPE_KEY, "txn"))
        json_object_set_new(settings, "schedule.enable-cross-table-merge", json_true());
    json_object_del(settings, KEY_TYPE_KEY);
}

void pd_draw_config(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    read_deployed_config(import);
    EACH_MEMBER (import->config, key, value) {
        if (json_is_array(value) && g_str_equal(key, PD_LOCATIONS_KEY)) {
            g_auto(GStrv) labels = imported_split_words(value);
            g_autofree char *list = g_strjoinv(",", labels), *text = g_ascii_strdown(list, -1);
            json_object_set_new(imported->settings, key, json_string(text));
        } else if (json_is_number(value) || json_is_boolean(value)) {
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
    settle_merge_settings(import);
    const json_t *rejections = json_object_get(import->config, REJECTIONS_KEY);
    EACH_ELEMENT (rejections, rejection)
        draw_rejection(imported, rejection);
}
