/* The settings and rules that would change the result, and that the model does not take. */
#include "models/import/pd/pd_import.h"
#include "models/import/setting_fate.h"
#include "models/import/unmodelled.h"
#include "sim/util/each.h"

#define AFFINITY_KEY "schedule.affinity-schedule-limit"
enum { MOST_NAMED = 12 };

static void check(ImportedCluster *imported, SettingHolder holder, const char *name, json_t *settings, json_t *unknown)
{
    EACH_MEMBER (settings, key, value) {
        SettingFate fate = setting_fate(imported, holder, key, value);
        if (fate == FATE_UNKNOWN)
            json_object_set(unknown, key, value);
        if (fate != FATE_REFUSED)
            continue;
        g_autofree char *line = setting_line(key, value);
        bool differs = holder == HELD_BY_NODE && setting_fate(imported, HELD_BY_CLUSTER, key, value) == FATE_TAKEN;
        unmodelled_add(imported, key, "%.200s has %.200s%s", name, line, differs ? ", unlike other stores" : "");
    }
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

/* Its write nodes keep their data in S3, and its compute nodes have none. */
static void refuse_tiflash_on_s3(const PdImport *import)
{
    EACH_POINTER (import->stores, const PdStore, store) {
        g_autofree char *engine = pd_store_label(store, "engine"), *role = pd_store_label(store, "engine_role");
        bool computes = g_strcmp0(engine, "tiflash_compute") == 0;
        if (store->node != IMPORTED_NO_NODE && (computes || (store->is_tiflash && g_strcmp0(role, "write") == 0)))
            unmodelled_add(import->imported, PD_TIFLASH_ON_S3, "store %" G_GUINT64_FORMAT " is a %s node", store->id,
                           computes ? "compute" : "write");
    }
}

void pd_check_settings(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    /* It is 0 until someone wants affinity groups, which no dump shows. */
    if (pd_setting_number(import, AFFINITY_KEY, 0) > 0)
        unmodelled_add(imported, AFFINITY_KEY, "it turns affinity scheduling on");
    refuse_tiflash_on_s3(import);
    EACH_ELEMENT (import->paused_schedulers, name)
        unmodelled_add(imported, "paused-schedulers", "%.80s is paused", json_string_value(name));
    g_autoptr(json_t) unknown = json_object();
    check(imported, HELD_BY_CLUSTER, "the cluster", imported->settings, unknown);
    check(imported, HELD_BY_CLUSTER, "a store", import->unwritten, unknown);
    EACH_POINTER (imported->nodes, const ImportedNode, node)
        check(imported, HELD_BY_NODE, node->name, node->settings, unknown);
    EACH_POINTER (imported->data, const ImportedData, data)
        check(imported, HELD_BY_DATA, data->name, data->settings, unknown);
    name_unknown(imported, unknown);
}
