/* The family of PD's dumps. */
#include "models/import/pd/pd_import.h"

#include "sim/util/ids.h"

static int compare_ids(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void clear_rule(void *rule)
{
    json_decref(((PdRule *)rule)->json);
}

static void *start(ImportedCluster *imported)
{
    PdImport *import = g_new(PdImport, 1);
    *import = (PdImport){
        .imported = imported,
        .stores_by_id = g_tree_new_full(compare_ids, NULL, NULL, pd_store_free),
        .stores = g_ptr_array_new(),
        .regions = g_array_new(FALSE, FALSE, sizeof(PdRegion)),
        .peers = g_array_new(FALSE, FALSE, sizeof(PdPeer)),
        .rules = g_array_new(FALSE, FALSE, sizeof(PdRule)),
        .config = json_object(),
        .store_limits = json_object(),
        .keys = g_string_chunk_new(1 << 16),
    };
    g_array_set_clear_func(import->rules, clear_rule);
    return import;
}

static void free_import(void *state)
{
    PdImport *import = state;
    g_tree_unref(import->stores_by_id);
    g_ptr_array_unref(import->stores);
    g_array_unref(import->regions);
    g_array_unref(import->peers);
    g_array_unref(import->rules);
    json_decref(import->config);
    json_decref(import->store_limits);
    g_string_chunk_free(import->keys);
    g_free(import);
}

static gboolean list_store(G_GNUC_UNUSED void *id, void *store, void *stores)
{
    g_ptr_array_add(stores, store);
    return FALSE;
}

/* `pd-ctl store ID` lists few of the stores that regions name, so only one that should hold regions tells. */
static bool check_one_cluster(const PdImport *import, GError **error)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < import->peers->len; i++)
        g_hash_table_add(named, g_array_index(import->peers, PdPeer, i).store);
    guint agreed = 0, listed_only = 0;
    for (guint i = 0; i < import->stores->len; i++) {
        const PdStore *store = import->stores->pdata[i];
        agreed += store->json && g_hash_table_contains(named, store);
        listed_only += store->region_count > 0 && !g_hash_table_contains(named, store);
    }
    guint named_only = g_hash_table_size(named) - agreed;
    return MIN(named_only, listed_only) <= agreed / 2 ||
           source_location_fail(
               (SourceLocation){ .file = import->region_file }, error,
               "it seems to be of another cluster than %s: it names %u stores that are not there, and lacks %u "
               "that hold regions",
               import->store_file, named_only, listed_only);
}

static void invent_stores(PdImport *import)
{
    for (uint64_t id = 1; id <= 3; id++)
        g_ptr_array_add(import->stores, pd_store(import, id));
    imported_assume(import->imported, "three stores and no data: add the output of pd-ctl store or pd-ctl region");
}

static bool finish(void *state, GError **error)
{
    PdImport *import = state;
    import->imported->system = "pd";
    g_tree_foreach(import->stores_by_id, list_store, import->stores);
    if (!check_one_cluster(import, error))
        return false;
    if (import->stores->len == 0)
        invent_stores(import);
    pd_draw_stores(import);
    pd_draw_config(import);
    pd_draw_default_rule(import);
    pd_compare_scores(import);
    pd_tally_regions(import);
    pd_infer_replication(import);
    if (import->lacks_regions && !pd_invent_regions(import, error))
        return false;
    pd_sort_regions(import);
    pd_mark_short_regions(import);
    pd_draw_tables(import);
    if (!imported_check_placed(imported_count_placed(import->imported), "import", error))
        return false;
    pd_finish_rules(import);
    pd_infer_evictions(import);
    pd_draw_disks(import);
    pd_allow_offline_stores(import);
    pd_bring_to_rest(import);
    return true;
}

static const DumpReader readers[] = {
    { pd_knows_regions, pd_read_regions, .check_size = pd_check_region_count, .streams = true },
    { pd_knows_stores, .read = pd_read_stores },
    { pd_knows_config, .read = pd_read_config },
    { pd_knows_limits, .read = pd_read_limits },
    { pd_knows_rules, .read = pd_read_rules },
};

const DumpFamily pd_family = { "PD", readers, G_N_ELEMENTS(readers), start, finish, free_import };
