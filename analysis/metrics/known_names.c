#include "analysis/metrics/known_names.h"

#include <string.h>

#include "models/cluster/policy.h"

enum { MOST_NAMES_OFFERED = 10000 };

static bool offer(Suggestion *name, const char *known)
{
    suggestion_offer(name, known);
    return strcmp(name->typed, known) == 0;
}

bool known_word(const char *const *words, Suggestion *name)
{
    for (; *words; words++)
        if (offer(name, *words))
            return true;
    return false;
}

static bool in_settings(const SettingTable *table, Suggestion *name)
{
    for (size_t i = 0; table && i < table->count; i++)
        if (offer(name, table->rows[i].key) || g_pattern_match_simple(table->rows[i].key, name->typed))
            return true;
    return false;
}

bool known_setting(const Scenario *scenario, Suggestion *name)
{
    return in_settings(scenario->system->cluster_settings, name) || in_settings(scenario->system->data_settings, name);
}

const char *const *known_watermarks(const Scenario *scenario)
{
    static const char *const none[] = { NULL };
    const PolicyType *policy = scenario->system->policy;
    return policy && policy->watermark_names ? policy->watermark_names : none;
}

bool known_name(Words names, GHashTable *index, Suggestion *name)
{
    for (size_t i = g_hash_table_size(index); i < names.count; i++)
        g_hash_table_add(index, (char *)names.items[i]);
    if (g_hash_table_contains(index, name->typed))
        return true;
    for (size_t i = 0; i < MIN(names.count, MOST_NAMES_OFFERED); i++)
        suggestion_offer(name, names.items[i]);
    return false;
}
