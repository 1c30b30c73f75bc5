/* The family of PD's dumps. */
#include "models/import/pd/pd_import.h"

#include "sim/util/each.h"
#include "sim/util/ids.h"

static int compare_ids(const void *a, const void *b)
{
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void *start(ImportedCluster *imported, Arena *arena)
{
    PdImport *import = arena_alloc(arena, 1, sizeof *import);
    *import = (PdImport){
        .imported = imported,
        .arena = arena,
        .stores_by_id = arena_own(arena, g_tree_new(compare_ids), (GDestroyNotify)g_tree_unref),
        .stores = arena_list(arena),
        .regions = arena_array(arena, sizeof(PdRegion)),
        .peers = arena_array(arena, sizeof(PdPeer)),
        .rules = arena_array(arena, sizeof(PdRule)),
        .config = arena_json(arena, json_object()),
        .store_limits = arena_json(arena, json_object()),
        .labelled_ranges = arena_array(arena, sizeof(PdLabelledRange)),
        .rule_groups = arena_json(arena, json_object()),
        .scheduler_names = arena_json(arena, json_array()),
        .scheduler_configs = arena_json(arena, json_object()),
        .paused_schedulers = arena_json(arena, json_array()),
        .unwritten = arena_json(arena, json_object()),
        .deployment = { .servers = arena_json(arena, json_object()),
                        .pd_shared = arena_json(arena, json_object()),
                        .tikv_shared = arena_json(arena, json_object()),
                        .tiflash_shared = arena_json(arena, json_object()),
                        .pd_servers = arena_json(arena, json_array()),
                        .pd_file = arena_json(arena, json_object()),
                        .tikv_files = arena_json(arena, json_array()) },
        .keys = arena_own(arena, g_string_chunk_new(1 << 16), (GDestroyNotify)g_string_chunk_free),
    };
    return import;
}

/* `pd-ctl store ID` lists few of the stores that regions name, so only one that should hold regions tells. */
static bool check_one_cluster(const PdImport *import, GError **error)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    EACH_ITEM (import->peers, const PdPeer, peer)
        g_hash_table_add(named, peer->store);
    guint agreed = 0, listed_only = 0;
    EACH_POINTER (import->stores, const PdStore, store) {
        agreed += store->json && g_hash_table_contains(named, store);
        listed_only += store->region_count > 0 && !g_hash_table_contains(named, store);
    }
    guint named_only = g_hash_table_size(named) - agreed;
    return MIN(named_only, listed_only) <= agreed / 2 ||
           input_error(import->region_file, error,
                       "it seems to be of another cluster than %s: it names %u stores that are not there, and lacks %u "
                       "that hold regions",
                       import->store_file, named_only, listed_only);
}

static void synthesize_stores(PdImport *import)
{
    for (uint64_t id = 1; id <= 3; id++)
        g_ptr_array_add(import->stores, pd_store(import, id));
    imported_assume(import->imported, "three stores and no data: add the output of pd-ctl store or pd-ctl region");
}

static bool finish(void *state, GError **error)
{
    PdImport *import = state;
    import->imported->system = "pd";
    if (!pd_settle_pd_servers(import, error) || !pd_find_servers(import, error))
        return false;
    for (GTreeNode *node = g_tree_node_first(import->stores_by_id); node; node = g_tree_node_next(node))
        g_ptr_array_add(import->stores, g_tree_node_value(node));
    if (!check_one_cluster(import, error))
        return false;
    if (import->stores->len == 0)
        synthesize_stores(import);
    if (!pd_configure_stores(import, error))
        return false;
    pd_draw_stores(import);
    pd_draw_server_settings(import);
    pd_draw_config(import);
    if (!pd_draw_schedulers(import, error))
        return false;
    pd_draw_default_rule(import);
    pd_compare_scores(import);
    pd_tally_regions(import);
    pd_infer_replication(import);
    if (!pd_settle_rule_groups(import, error) || (import->lacks_regions && !pd_synthesize_regions(import, error)))
        return false;
    pd_sort_regions(import);
    pd_mark_keyspaces(import);
    pd_find_rates(import);
    pd_mark_short_regions(import);
    pd_draw_tables(import);
    if (!imported_check_placed(imported_count_placed(import->imported), "import", error))
        return false;
    pd_finish_rules(import);
    pd_infer_evictions(import);
    pd_draw_disks(import);
    pd_allow_offline_stores(import);
    pd_check_settings(import);
    pd_bring_to_rest(import);
    return true;
}

static const DumpReader readers[] = {
    { pd_knows_regions, pd_read_regions, .check_size = pd_check_region_count, .streams = true },
    { pd_knows_stores, .read = pd_read_stores },
    { pd_knows_config, .read = pd_read_config },
    { pd_knows_limits, .read = pd_read_limits },
    { pd_knows_rules, .read = pd_read_rules },
    { pd_knows_rule_groups, .read = pd_read_rule_groups },
    { pd_knows_schedulers, .read = pd_read_schedulers },
    { pd_knows_region_labels, .read = pd_read_region_labels },
    { pd_knows_store_flows, .read = pd_read_store_flows },
};

static const DocumentReader documents[] = {
    { pd_find_topology, pd_read_topology },
    { pd_find_config_file, pd_read_config_file },
    { pd_find_store_status, pd_read_store_status },
    { NULL, NULL },
};

const DumpFamily pd_family = { "PD", readers, G_N_ELEMENTS(readers), start, finish, documents };
