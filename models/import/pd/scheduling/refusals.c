/* Stops the import at a setting or a rule that would change the result and that the model does not take. The
 * scenario's loader is the judge, so that this file knows no setting by name. */
#include "models/import/pd/pd_import.h"
#include "models/import/yaml_text.h"
#include "models/systems.h"
#include "sim/util/each.h"

#define OF_CLUSTER "nodes: [{name: n}]\nsettings:\n      "
#define OF_NODE "nodes:\n  - name: n\n    settings:\n      "
#define OF_DATA "nodes: [{name: n}]\ndata:\n  - name: d\n    settings:\n      "
enum { MOST_NAMED = 12 };

typedef struct {
    System system; /* without the checks that span several settings */
    GHashTable *tried;
    json_t *unknown;
} Judge;

/* The loader's complaint, or NULL. The caller frees it. */
static char *try_setting(Judge *judge, const char *owner, const char *key, const json_t *value)
{
    GString *text = g_string_new(owner);
    yaml_append_text(text, key);
    yaml_append_json(g_string_append(text, ": "), value);
    char *trial = g_string_free(text, FALSE);
    if (!g_hash_table_add(judge->tried, trial))
        return NULL;
    ScenarioOptions options = { .systems = (const System *[]){ &judge->system, NULL } };
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scenario) scenario = scenario_parse(trial, strlen(trial), "trial", &options, &cause);
    const char *after_location = scenario ? NULL : strchr(cause->message, ' ');
    return scenario ? NULL : g_strdup(after_location ? after_location + 1 : cause->message);
}

static bool check(Judge *judge, const char *owner, const char *name, json_t *settings, GError **error)
{
    EACH_MEMBER (settings, key, value) {
        g_autofree char *complaint = try_setting(judge, owner, key, value);
        if (complaint && system_modelled_setting(&judge->system, key, NULL))
            return input_error("import", error, "the model cannot follow %s: %s", name, complaint);
        if (complaint)
            json_object_set(judge->unknown, key, value);
    }
    return true;
}

static bool check_all(Judge *judge, const PdImport *import, GError **error)
{
    const ImportedCluster *imported = import->imported;
    EACH_POINTER (imported->nodes, const ImportedNode, node)
        if (!check(judge, OF_NODE, node->name, node->settings, error))
            return false;
    EACH_POINTER (imported->data, const ImportedData, data)
        if (!check(judge, OF_DATA, data->name, data->settings, error))
            return false;
    return check(judge, OF_CLUSTER, "this cluster", imported->settings, error) &&
           check(judge, OF_CLUSTER, "this cluster", import->unwritten, error);
}

static void name_unknown(ImportedCluster *imported, json_t *unknown)
{
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned count = 0;
    EACH_MEMBER (unknown, key, value)
        if (!imported->anonymise && count++ < MOST_NAMED)
            g_string_append_printf(names, "%s %.80s", count > 1 ? "," : ":", key);
    if (json_object_size(unknown) > 0)
        imported_assume(imported, "settings that PD and TiKV 8.5 are not known to have are without effect (%zu)%s",
                        json_object_size(unknown), names->str);
}

bool pd_check_settings(PdImport *import, GError **error)
{
    /* It is 0 until someone wants affinity groups, which no dump shows. */
    if (pd_setting_number(import, "schedule.affinity-schedule-limit", 0) > 0)
        return input_error("import", error,
                           "affinity scheduling is not modelled, and schedule.affinity-schedule-limit turns it on");
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) unknown = json_object();
    Judge judge = { *system_named(systems, "pd"), tried, unknown };
    judge.system.check = NULL;
    if (!check_all(&judge, import, error))
        return false;
    name_unknown(import->imported, unknown);
    return true;
}
