#include "analysis/studies/policies.h"

bool key_is_policy(const StudyKey *key)
{
    return g_ascii_strcasecmp(key->name, "policy") == 0;
}

static bool add(Policies *policies, const char *path, GError **error)
{
    Plugin *plugin = NULL;
    if (!plugin_choose(path, &plugin, error))
        return false;
    if (plugin)
        g_ptr_array_add(policies, plugin);
    return true;
}

static void free_plugin(void *plugin)
{
    plugin_free(plugin);
}

bool policies_load(const Study *study, const char *fixed, Policies **policies, GError **error)
{
    *policies = g_ptr_array_new_with_free_func(free_plugin);
    for (const StudyKey *key = study->keys; key < study->keys + study->key_count; key++) {
        if (!key_is_policy(key))
            continue;
        if (fixed)
            return source_location_fail((SourceLocation){ .file = "--policy" }, error,
                                        "the policy is also varied; list it there instead");
        for (size_t i = 0; i < key->value_count; i++)
            if (!add(*policies, key->values[i].text, error))
                return false;
    }
    return add(*policies, fixed, error);
}

const Plugin *policies_find(const Policies *policies, const char *path)
{
    for (guint i = 0; i < policies->len; i++)
        if (g_strcmp0(((const Plugin *)policies->pdata[i])->path, path) == 0)
            return policies->pdata[i];
    return NULL;
}

void policies_digest(const Policies *policies, GChecksum *checksum)
{
    for (guint i = 0; i < policies->len; i++)
        g_checksum_update(checksum, (const guchar *)((const Plugin *)policies->pdata[i])->digest, -1);
}
