/* `pd-ctl config placement-rules show` and `rule-bundle load`: which rules hold for a key. */
#include <string.h>

#include "models/import/pd/pd_import.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

enum { MOST_RULES_READ = 20000 };

bool pd_knows_rules(const Dump *dump)
{
    const json_t *first = json_is_array(dump->json) ? json_array_get(dump->json, 0) : dump->json;
    return json_at(first, "group_id") && (json_at(first, "role") || json_at(first, "rules"));
}

static double number_or_zero(const json_t *json, const char *key)
{
    double number = json_number_at(json, key);
    return isnan(number) ? 0 : number;
}

static bool read_rule(PdImport *import, const Dump *dump, json_t *json, const json_t *bundle, GError **error)
{
    PdRule rule = {
        .group = json_text_at(json, "group_id"),
        .id = json_text_at(json, "id"),
        .start_key = pd_keep_key(import, json_text_at(json, "start_key")),
        .end_key = pd_keep_key(import, json_text_at(json, "end_key")),
        .index = number_or_zero(json, "index"),
    };
    if (json_find_non_number(json, (const char *const[]){ "count", "index", NULL }) ||
        json_find_non_number(bundle, (const char *const[]){ "group_index", NULL }))
        return input_error(dump->name, error, "a rule's count, index or group_index is not a number");
    if (!rule.group || !rule.id || !json_text_at(json, "role") || json_id_at(json, "count") == 0)
        return input_error(dump->name, error, "a rule lacks its group_id, id or role, or a whole count above 0");
    if (bundle)
        pd_set_rule_group(import, rule.group, number_or_zero(bundle, "group_index"),
                          json_true_at(bundle, "group_override"));
    rule.json = arena_json(import->arena, json_incref(json));
    g_array_append_val(import->rules, rule);
    return import->rules->len <= MOST_RULES_READ ||
           input_error(dump->name, error, "more than the limit of %d rules", MOST_RULES_READ);
}

bool pd_read_rules(void *state, const Dump *dump, GError **error)
{
    bool is_list = json_is_array(dump->json);
    for (size_t i = 0; i < (is_list ? json_array_size(dump->json) : 1); i++) {
        json_t *item = is_list ? json_array_get(dump->json, i) : dump->json;
        const json_t *rules = json_object_get(item, "rules");
        for (size_t k = 0; k < (rules ? json_array_size(rules) : 1); k++)
            if (!read_rule(state, dump, rules ? json_array_get(rules, k) : item, rules ? item : NULL, error))
                return false;
    }
    return true;
}

static int compare_rules(const void *a, const void *b)
{
    const PdRule *first = a, *second = b;
    const int orders[] = { ORDER_OF(first->group_index, second->group_index), strcmp(first->group, second->group),
                           ORDER_OF(first->index, second->index) };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(first->id, second->id);
}

/* One that the `replication` settings can stand for. */
static bool is_plain_default(const PdRule *rule)
{
    return g_str_equal(rule->group, "pd") && g_str_equal(rule->id, "default") &&
           json_is_word_at(rule->json, "role", "voter") &&
           json_array_size(json_object_get(rule->json, "label_constraints")) == 0;
}

static json_t *lower_case(const json_t *text)
{
    g_autofree char *lower = g_ascii_strdown(json_is_string(text) ? json_string_value(text) : "", -1);
    return json_string(g_strstrip(lower));
}

static json_t *write_constraint(ImportedCluster *imported, const json_t *constraint)
{
    json_t *key = lower_case(json_object_get(constraint, "key")), *values = json_array();
    const json_t *given = json_object_get(constraint, "values");
    EACH_ELEMENT (given, item) {
        const char *value = json_string_value(item);
        json_array_append_new(values,
                              json_string(pd_label_alias(imported, json_string_value(key), value ? value : "")));
    }
    return json_pack("{s:o, s:O?, s:o}", "key", key, "op", json_object_get(constraint, "op"), "values", values);
}

static json_t *write_rule(ImportedCluster *imported, const json_t *rule)
{
    json_t *written = json_pack("{s:o, s:O}", "role", lower_case(json_object_get(rule, "role")), "count",
                                json_object_get(rule, "count"));
    EACH_ELEMENT (json_at(rule, "label_constraints"), constraint)
        json_array_append_new(json_member(written, "label_constraints", json_array),
                              write_constraint(imported, constraint));
    EACH_ELEMENT (json_at(rule, "location_labels"), label)
        json_array_append_new(json_member(written, "location_labels", json_array), lower_case(label));
    if (json_string_length(json_at(rule, "isolation_level")) > 0)
        json_object_set_new(written, "isolation_level", lower_case(json_at(rule, "isolation_level")));
    return written;
}

/* A list and a bundle of the same rules may both be given. */
static void drop_repeats(GArray *rules)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = rules->len; i-- > 0;) {
        const PdRule *rule = &g_array_index(rules, PdRule, i);
        if (!g_hash_table_add(seen, g_strconcat(rule->group, "\n", rule->id, NULL)))
            g_array_remove_index(rules, i);
    }
}

void pd_order_rules(PdImport *import)
{
    EACH_ITEM (import->rules, PdRule, rule) {
        const json_t *group = json_object_get(import->rule_groups, rule->group);
        rule->group_index = number_or_zero(group, "index");
        rule->group_overrides = json_true_at(group, "override");
    }
    g_array_sort(import->rules, compare_rules);
}

void pd_draw_default_rule(PdImport *import)
{
    static const char *const settings[][2] = { { "count", "replication.max-replicas" },
                                               { "location_labels", "replication.location-labels" },
                                               { "isolation_level", "replication.isolation-level" } };
    ImportedCluster *imported = import->imported;
    if (!pd_uses_rules(import))
        g_array_set_size(import->rules, 0);
    else if (import->rules->len == 0)
        imported_assume(imported, "the default rule, but for those listed here: " PD_ADD_RULES);
    drop_repeats(import->rules);
    EACH_ITEM (import->rules, const PdRule, rule) {
        g_autoptr(json_t) written = is_plain_default(rule) ? write_rule(imported, rule->json) : NULL;
        for (size_t k = 0; written && k < G_N_ELEMENTS(settings); k++) {
            json_object_del(imported->settings, settings[k][1]);
            json_object_set(imported->settings, settings[k][1], json_object_get(written, settings[k][0]));
        }
    }
}

static void note_boundary(const char *boundary, const char *key, const char **until)
{
    if (strcmp(boundary, key) > 0 && (!**until || strcmp(boundary, *until) < 0))
        *until = boundary;
}

json_t *pd_rules_at(PdImport *import, const char *key, const char **until)
{
    g_autoptr(GPtrArray) holding = g_ptr_array_new();
    guint group_start = 0;
    *until = "";
    EACH_ITEM (import->rules, PdRule, rule) {
        note_boundary(rule->start_key, key, until);
        note_boundary(rule->end_key, key, until);
        if (strcmp(rule->start_key, key) > 0 || (*rule->end_key && strcmp(key, rule->end_key) >= 0))
            continue;
        if (holding->len > 0 && !g_str_equal(((PdRule *)holding->pdata[holding->len - 1])->group, rule->group)) {
            group_start = rule->group_overrides ? 0 : holding->len;
            g_ptr_array_set_size(holding, (int)group_start);
        }
        if (json_true_at(rule->json, "override"))
            g_ptr_array_set_size(holding, (int)group_start);
        g_ptr_array_add(holding, rule);
    }
    if (holding->len == 0 || (holding->len == 1 && is_plain_default(holding->pdata[0])))
        return NULL;
    json_t *rules = json_array();
    EACH_POINTER (holding, const PdRule, rule)
        json_array_append_new(rules, write_rule(import->imported, rule->json));
    return rules;
}
