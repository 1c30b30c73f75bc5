#include "models/import/setting_fate.h"

#include "models/import/yaml_text.h"

char *setting_line(const char *key, const json_t *value)
{
    GString *line = g_string_new(NULL);
    yaml_append_text(line, key);
    yaml_append_json(g_string_append(line, ": "), value);
    return g_string_free(line, FALSE);
}

static SettingFate judge_key(const ImportedCluster *imported, const char *key)
{
    const System *system = imported_system(imported);
    return system_modelled_setting(system, key, NULL) ? FATE_TAKEN
           : system_knows_setting(system, key)        ? FATE_WITHOUT_EFFECT
                                                      : FATE_UNKNOWN;
}

/* The loader itself judges the value. The rules that span several settings wait for the whole scenario. */
static SettingFate judge_scenario(const ImportedCluster *imported, const char *text)
{
    System system = *imported_system(imported);
    system.check = NULL;
    ScenarioOptions options = { .systems = (const System *[]){ &system, NULL } };
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_parse(text, strlen(text), "trial", &options, &error);
    return scenario ? FATE_TAKEN : FATE_REFUSED;
}

/* Thousands of indices repeat the same few settings. */
static SettingFate judge_once(ImportedCluster *imported, SettingFate (*judge)(const ImportedCluster *, const char *),
                              const char *text)
{
    void *fate = NULL;
    if (!g_hash_table_lookup_extended(imported->fates, text, NULL, &fate)) {
        fate = GINT_TO_POINTER(judge(imported, text));
        g_hash_table_insert(imported->fates, (char *)imported_keep(imported, text), fate);
    }
    return (SettingFate)GPOINTER_TO_INT(fate);
}

SettingFate setting_fate(ImportedCluster *imported, SettingHolder holder, const char *key, const json_t *value)
{
    static const char *const starts[] = {
        [HELD_BY_CLUSTER] = "nodes: [{name: n}]\nsettings:\n      ",
        [HELD_BY_NODE] = "nodes:\n  - name: n\n    settings:\n      ",
        [HELD_BY_DATA] = "nodes: [{name: n}]\ndata:\n  - name: d\n    settings:\n      ",
    };
    SettingFate fate = judge_once(imported, judge_key, key);
    if (fate != FATE_TAKEN)
        return fate;
    g_autofree char *line = setting_line(key, value);
    g_autofree char *trial = g_strconcat(starts[holder], line, NULL);
    return judge_once(imported, judge_scenario, trial);
}
