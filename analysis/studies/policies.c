#include "analysis/studies/policies.h"

#include "sim/util/each.h"

bool key_is_policy(const StudyKey *key)
{
    return g_ascii_strcasecmp(key->name, "policy") == 0;
}

static bool add(const Study *study, Policies *policies, const char *path, GError **error)
{
    Plugin *plugin = NULL;
    bool is_chosen = plugin_choose(path, &plugin, error);
    if (plugin)
        g_ptr_array_add(policies, arena_own(study->arena, plugin, (GDestroyNotify)plugin_free));
    return is_chosen;
}

bool policies_load(const Study *study, const char *fixed, Policies *policies, GError **error)
{
    for (const StudyKey *key = study->keys; key < study->keys + study->key_count; key++) {
        if (!key_is_policy(key))
            continue;
        if (fixed)
            return input_error("--policy", error, "the policy is also varied; list it there instead");
        for (size_t i = 0; i < key->value_count; i++)
            if (!add(study, policies, key->values[i].text, error))
                return false;
    }
    return add(study, policies, fixed, error);
}

const Plugin *policies_find(const Policies *policies, const char *path)
{
    EACH_POINTER (policies, const Plugin, plugin)
        if (g_strcmp0(plugin->path, path) == 0)
            return plugin;
    return NULL;
}
