/* A dump with nothing relocating or initialising shows a cluster at rest. Where the model would still copy shards in
 * it, this supplies what the dumps must have left out. */
#include "models/import/elasticsearch/elastic.h"
#include "models/import/trial.h"
#include "sim/util/each.h"

#define WATERMARK ALLOCATION_KEY "disk.watermark."
#define STARTS_BALANCED "model.start.balanced"
#define STARTS_WITH_FAILURES "model.start.failed_copies"
#define EXCLUDED_IDS ALLOCATION_KEY "exclude._id"
#define NO_REBALANCING ALLOCATION_KEY "cluster_concurrent_rebalance=0"
#define AUTO_EXPAND "index.auto_expand_replicas"
#define SHARD_LIMIT "cluster.max_shards_per_node"

enum { DEFAULT_SHARD_LIMIT = 1000, LOW_PERCENT = 85, HIGH_PERCENT = 90, FLOOD_PERCENT = 95 };

static uint64_t moves_with(ImportedCluster *imported, const char *override)
{
    return trial_run(imported, override).counts[UNREST_MOVES];
}

static const char *settings_to_add(const Elastic *elastic)
{
    return !elastic->has_cluster_settings && !elastic->has_index_settings ? "_cluster/settings and _settings"
           : !elastic->has_index_settings                                 ? "_settings"
                                                                          : "_cluster/settings?include_defaults";
}

static void leave_unassigned(Elastic *elastic)
{
    json_object_set_new(elastic->imported->settings, STARTS_WITH_FAILURES, json_true());
    imported_assume(elastic->imported,
                    "the unassigned copies stay so, as if their recoveries had failed (" STARTS_WITH_FAILURES
                    "): none is initialising, and no dump shows why (add %s, or ask _cluster/allocation/explain)",
                    settings_to_add(elastic));
}

static double fullest_percent(const ImportedCluster *imported)
{
    g_autofree double *bytes = imported_placed_bytes(imported);
    double fullest = 0;
    for (unsigned i = 0; i < imported->nodes->len; i++)
        fullest = fmax(fullest, (bytes[i] + fmax(imported_node(imported, i)->used_bytes, 0)) /
                                    imported_node(imported, i)->capacity_bytes);
    return 100 * fullest;
}

/* Only if that ends all forced moves. */
static bool raise_watermarks(Elastic *elastic)
{
    ImportedCluster *imported = elastic->imported;
    int high = (int)fmin(floor(fullest_percent(imported)) + 1, 100);
    if (high <= HIGH_PERCENT || json_object_get(imported->settings, WATERMARK "high"))
        return false;
    g_autoptr(json_t) before = json_copy(imported->settings);
    json_object_update_missing_new(imported->settings,
                                   json_pack("{s:o, s:o, s:o}", WATERMARK "low", json_sprintf("%d%%", LOW_PERCENT),
                                             WATERMARK "high", json_sprintf("%d%%", high), WATERMARK "flood_stage",
                                             json_sprintf("%d%%", MAX(high, FLOOD_PERCENT))));
    Unrest unrest = trial_run(imported, NO_REBALANCING);
    if (!unrest.ran || unrest.counts[UNREST_MOVES] > 0) {
        json_object_clear(imported->settings);
        json_object_update(imported->settings, before);
        return false;
    }
    imported_assume(imported,
                    "the high watermark is %d%%, as no copy is leaving the fullest disk; if it is not, that node is "
                    "stuck past its watermark (add _cluster/settings?include_defaults)",
                    high);
    return true;
}

/* By id, so that a what-if's own exclusion by name does not replace it. */
static void exclude(Elastic *elastic, json_t *names, const char *which)
{
    ImportedCluster *imported = elastic->imported;
    if (json_array_size(names) == 0)
        return;
    imported_assume(imported, "data nodes %s are excluded by " EXCLUDED_IDS ": %zu, such as %s (add %s)", which,
                    json_array_size(names), json_string_value(json_array_get(names, 0)), settings_to_add(elastic));
    json_t *given = json_object_get(imported->settings, EXCLUDED_IDS);
    if (given)
        (json_is_array(given) ? json_array_extend : json_array_append)(names, given);
    json_object_set(imported->settings, EXCLUDED_IDS, names);
}

static void exclude_empty_nodes(Elastic *elastic, const double *copies)
{
    g_autoptr(json_t) names = json_array();
    for (unsigned node = 0; node < elastic->nodes->len; node++)
        if (copies[node] == 0)
            json_array_append_new(names, json_string(imported_node(elastic->imported, node)->name));
    exclude(elastic, names, "with no copy, and none on its way,");
}

void elastic_keep_moving(Elastic *elastic, const double *copies)
{
    g_autoptr(json_t) names = json_array();
    unsigned leaving = 0;
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        const Sighting *node = elastic_node(elastic, i);
        leaving += node->leaving;
        if (!elastic->has_cluster_settings && node->leaving > 1 && node->leaving == copies[i])
            json_array_append_new(names, json_string(imported_node(elastic->imported, i)->name));
    }
    exclude(elastic, names, "whose copies are all relocating");
    Unrest unrest = leaving > 0 ? trial_run(elastic->imported, ALLOCATION_KEY "allow_rebalance=always") : (Unrest){ 0 };
    if (unrest.ran && unrest.counts[UNREST_MOVES] + unrest.counts[UNREST_REBUILDS] == 0)
        imported_assume(elastic->imported, "the relocating copies stay, as the model has no cause to move any (add %s)",
                        settings_to_add(elastic));
}

static void accept_spread(Elastic *elastic, const char *because)
{
    json_object_set_new(elastic->imported->settings, STARTS_BALANCED, json_true());
    imported_assume(elastic->imported,
                    "the spread of copies counts as balanced (" STARTS_BALANCED "), so that only what an event changes "
                    "is evened out: %s (add %s)",
                    because, elastic->is_fitted ? "_cat/shards" : settings_to_add(elastic));
}

void elastic_bring_to_rest(Elastic *elastic, const double *copies)
{
    ImportedCluster *imported = elastic->imported;
    Unrest unrest = trial_run(imported, NULL);
    if (!unrest.ran) {
        g_autofree double *held = groups_count_placed(imported);
        double placed = 0;
        for (unsigned node = 0; node < imported->nodes->len; node++)
            placed += held[node];
        if (placed < imported_count_placed(imported).copies)
            leave_unassigned(elastic);
        exclude_empty_nodes(elastic, copies);
        accept_spread(elastic, "nothing is relocating, and the model was not tried on this cluster");
        return;
    }
    if (unrest.counts[UNREST_REBUILDS] > 0) {
        leave_unassigned(elastic);
        unrest = trial_run(imported, NULL);
    }
    if (unrest.counts[UNREST_MOVES] == 0)
        return;
    if (moves_with(imported, NO_REBALANCING) > 0 && !raise_watermarks(elastic)) {
        imported_fact(imported, "the dumps' settings move copies off their nodes, though no dump shows one relocating: "
                                "a run makes those moves. If the cluster is at rest, take all dumps at one moment");
        return;
    }
    if (moves_with(imported, STARTS_BALANCED "=true") > 0)
        exclude_empty_nodes(elastic, copies);
    if (moves_with(imported, NULL) > 0)
        accept_spread(elastic, "the model would rebalance it, but no dump shows a relocation or why there is none");
}

/* The limit refuses new indices and removes nothing, so a cluster may be past it, but far more often it was raised. */
void elastic_infer_shard_limit(Elastic *elastic)
{
    ImportedCluster *imported = elastic->imported;
    double wanted = 0, data_nodes = 0;
    EACH_POINTER (imported->data, const ImportedData, data)
        wanted += data->is_cached ? 0 : (double)data->sizes_bytes->len * data->copies;
    for (unsigned node = 0; node < imported->nodes->len; node++) {
        /* That tier has a limit of its own. */
        bool is_frozen = g_str_equal(elastic_tier_role(elastic, node), "data_frozen");
        data_nodes += elastic_node(elastic, node)->holds_data && !is_frozen;
    }
    if (wanted <= DEFAULT_SHARD_LIMIT * data_nodes || data_nodes == 0 ||
        json_object_get(imported->settings, SHARD_LIMIT))
        return;
    if (json_object_size(elastic->layers[LAYER_DEFAULTS]) > 0 && imported_count_placed(imported).copies > 0) {
        imported_fact(imported, "the cluster is past " SHARD_LIMIT ", so it refuses new indices");
        return;
    }
    double limit = DEFAULT_SHARD_LIMIT * (floor(wanted / data_nodes / DEFAULT_SHARD_LIMIT) + 1);
    json_object_set_new(imported->settings, SHARD_LIMIT, json_integer((json_int_t)limit));
    imported_assume(imported,
                    SHARD_LIMIT " is %.0f, as the cluster has more copies than the default allows (add "
                                "_cluster/settings?include_defaults)",
                    limit);
}

/* With a fixed count of replicas, such an index would keep any drain from ending and any recovery from being whole. */
void elastic_infer_auto_expansion(Elastic *elastic, const double *copies)
{
    unsigned data_nodes = 0, expanding = 0;
    for (unsigned node = 0; node < elastic->nodes->len; node++)
        data_nodes += copies[node] >= 0;
    for (unsigned i = 0; !elastic->has_index_settings && i < elastic->drawn->len; i++) {
        const ListedIndex *index = elastic->drawn->pdata[i];
        const GArray *placement = index->data->placement;
        /* Many of the user's own indices have two replicas. */
        bool is_everywhere = placement->len > 0 && index->data->copies - index->data->search_copies == data_nodes &&
                             data_nodes >= (elastic_is_system_index(index) ? 3 : 4);
        for (unsigned copy = 0; is_everywhere && copy < placement->len; copy++)
            is_everywhere = g_array_index(placement, int, copy) != IMPORTED_NO_NODE;
        if (is_everywhere)
            json_object_set_new(index->data->settings, AUTO_EXPAND, json_string("0-all"));
        expanding += is_everywhere;
    }
    if (expanding > 0)
        imported_assume(elastic->imported,
                        "%u indices with a copy on every data node have " AUTO_EXPAND " 0-all (add _settings)",
                        expanding);
}
