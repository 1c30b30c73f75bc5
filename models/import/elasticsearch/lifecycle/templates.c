#include "models/import/elasticsearch/lifecycle/templates.h"

#include "sim/util/each.h"
#include "sim/util/ids.h"

static bool matches(const json_t *template, const char *name)
{
    g_auto(GStrv) patterns = imported_split_words(json_at(template, "index_patterns"));
    for (char **pattern = patterns; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, name))
            return true;
    return false;
}

static double rank_of(const json_t *template, const char *key)
{
    return isnan(json_number_at(template, key)) ? 0 : json_number_at(template, key);
}

/* A template may leave "index." out of a key. */
static void lay_over(json_t *settings, json_t *given)
{
    g_autoptr(json_t) flat = json_object();
    elastic_flatten(flat, given);
    EACH_MEMBER (flat, key, value) {
        g_autofree char *whole = g_strconcat(g_str_has_prefix(key, "index.") ? "" : "index.", key, NULL);
        json_object_set(settings, whole, value);
    }
}

static json_t *compose(const Ageing *ageing, const json_t *template)
{
    json_t *settings = arena_json(ageing->arena, json_object());
    const json_t *parts = json_at(template, "composed_of");
    EACH_ELEMENT (parts, part) {
        const char *name = json_is_string(part) ? json_string_value(part) : "";
        const json_t *component = json_object_get(ageing->dumps->component_templates, name);
        if (!component && !json_has_text(json_at(template, "ignore_missing_component_templates"), name))
            return NULL;
        lay_over(settings, json_at(component, "template/settings"));
    }
    lay_over(settings, json_at(template, "template/settings"));
    return settings;
}

static int compare_orders(const void *a, const void *b)
{
    return ORDER_OF(rank_of(*(json_t *const *)a, "order"), rank_of(*(json_t *const *)b, "order"));
}

/* MetadataCreateIndexService: the composable template of the highest priority alone, or else every legacy one. */
json_t *templates_settings(const Ageing *ageing, const char *name, bool is_data_stream)
{
    const json_t *best = NULL;
    EACH_MEMBER (ageing->dumps->index_templates, key, template)
        if (matches(template, name) && (!best || rank_of(template, "priority") > rank_of(best, "priority")))
            best = template;
    if (best || is_data_stream)
        return best ? compose(ageing, best) : NULL;
    g_autoptr(GPtrArray) legacy = g_ptr_array_new();
    EACH_MEMBER (ageing->dumps->legacy_templates, key, template)
        if (matches(template, name))
            g_ptr_array_add(legacy, template);
    g_ptr_array_sort(legacy, compare_orders);
    json_t *settings = legacy->len > 0 ? arena_json(ageing->arena, json_object()) : NULL;
    EACH_POINTER (legacy, json_t, template)
        lay_over(settings, json_at(template, "settings"));
    return settings;
}

const char *templates_ism_policy(const Ageing *ageing, const char *name)
{
    const char *best = NULL;
    double best_priority = -INFINITY;
    EACH_MEMBER (ageing->dumps->ism_policies, policy_name, policy) {
        const json_t *templates = json_at(policy, "ism_template");
        for (size_t i = 0; i < MAX(json_array_size(templates), 1); i++) {
            const json_t *template = json_is_array(templates) ? json_array_get(templates, i) : templates;
            if (matches(template, name) && rank_of(template, "priority") > best_priority) {
                best = policy_name;
                best_priority = rank_of(template, "priority");
            }
        }
    }
    return best;
}
