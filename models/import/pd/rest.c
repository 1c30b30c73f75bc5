/* Dumps in which nothing is being copied show a cluster at rest. Where the model would still move, split or merge
 * regions in it, settings stand in for what the dumps left out. */
#include "models/import/groups.h"
#include "models/import/pd/pd_import.h"
#include "models/import/trial.h"
#include "models/pd/extension.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

/* Of a store that is to get nothing. */
#define LEAST_WEIGHT 1e-4
/* Of a threshold for splits over the largest or busiest region. */
#define SPLIT_MARGIN 1.1

typedef struct {
    PdImport *import;
    Unrest unrest; /* of the imported cluster as it stands */
} Rest;

/* Returns whether the change to the imported cluster has ended that kind of unrest. */
static bool has_ended(Rest *rest, UnrestKind kind)
{
    Unrest unrest = trial_run(rest->import->imported, NULL);
    if (!unrest.ran || unrest.counts[kind] > 0)
        return false;
    rest->unrest = unrest;
    return true;
}

static const char *dump_to_add(const PdImport *import)
{
    if (!import->store_file)
        return "add the output of pd-ctl store";
    if (json_object_size(import->config) == 0)
        return PD_ADD_CONFIG;
    if (import->lacks_regions)
        return "add the output of pd-ctl region";
    return import->rules->len == 0 && pd_uses_rules(import)
               ? PD_ADD_RULES
               : "see whether pd-ctl scheduler show lacks a scheduler, or has one paused";
}

static void restore(json_t *settings, const char *key, json_t *before)
{
    if (before)
        json_object_set(settings, key, before);
    else
        json_object_del(settings, key);
}

static void try_setting(Rest *rest, UnrestKind kind, const char *key, const char *value, const char *because)
{
    ImportedCluster *imported = rest->import->imported;
    if (rest->unrest.counts[kind] == 0)
        return;
    g_autoptr(json_t) before = json_incref(json_object_get(imported->settings, key));
    json_object_set_new(imported->settings, key, json_string(value));
    if (has_ended(rest, kind))
        imported_assume(imported, "%s is %s, as the model would otherwise %s: %s", key, value, because,
                        dump_to_add(rest->import));
    else
        restore(imported->settings, key, before);
}

static void raise_threshold(ImportedCluster *imported, const char *key, double usual, double needed, double most)
{
    /* What tikv.toml gives needs no stand-in. */
    if (needed < usual || json_object_get(imported->settings, key))
        return;
    json_t *value = json_real(fmin(ceil(SPLIT_MARGIN * needed), most));
    json_object_set_new(imported->settings, key, value);
    imported_assume(
        imported, "%s is %.0f, as the model would otherwise split regions that the cluster keeps whole: add tikv.toml",
        key, json_real_value(value));
}

/* Worked out rather than tried, as a trial would first make all the splits. */
static void keep_regions_whole(const PdImport *import)
{
    ImportedCluster *imported = import->imported;
    double largest_bytes = 0, most_read_bytes_s = 0, split_bytes = 256 * MIB;
    EACH_ITEM (import->regions, const PdRegion, region)
        largest_bytes = fmax(largest_bytes, region->size_mib * MIB);
    EACH_POINTER (imported->data, const ImportedData, data)
        most_read_bytes_s = fmax(most_read_bytes_s, json_number_at(data->workload, "reads") / data->sizes_bytes->len);
    const char *split_size = json_text_at(imported->settings, "coprocessor.region-split-size");
    if (split_size)
        units_parse_bytes(split_size, &split_bytes, NULL);
    /* A request, and so a key, has 1 KiB unless the scenario says otherwise. */
    raise_threshold(imported, "coprocessor.region-max-size", 1.5 * split_bytes, largest_bytes, INFINITY);
    raise_threshold(imported, "coprocessor.region-max-keys", 1.5 * split_bytes / MIB * 10000, largest_bytes / KIB,
                    G_MAXINT);
    raise_threshold(imported, "split.byte-threshold", 30 * MIB, most_read_bytes_s, INFINITY);
    raise_threshold(imported, "split.qps-threshold", 3000, most_read_bytes_s / KIB, G_MAXINT);
}

typedef struct {
    ImportedNode *node;
    const char *pool; /* the stores that it is weighed against; equal texts are one pointer */
    double score;
} Weighed;

static double region_score(const PdImport *import, const PdStore *store, const ImportedNode *node)
{
    double used_bytes = store->placed_bytes * import->compression;
    double free_bytes = fmax(node->capacity_bytes - fmax(node->used_bytes, 0) - used_bytes, 0);
    Space space = { node->capacity_bytes, free_bytes, free_bytes, used_bytes };
    int64_t size_mib = (int64_t)(store->placed_bytes / MIB);
    double low = pd_setting_number(import, "schedule.low-space-ratio", 0.8);
    return json_is_word_at(import->imported->settings, PD_FORMULA_KEY, "v1")
               ? score_v1(&space, size_mib, 0, pd_setting_number(import, "schedule.high-space-ratio", 0.7), low)
               : score_v2(&space, size_mib, 0, low);
}

static double leader_score(const PdImport *import, const PdStore *store, G_GNUC_UNUSED const ImportedNode *node)
{
    return json_is_word_at(import->imported->settings, "schedule.leader-schedule-policy", "size")
               ? store->led_bytes
               : store->placed_leaders;
}

static int compare_weighed(const void *a, const void *b)
{
    const Weighed *left = a, *right = b;
    int order = strcmp(left->pool, right->pool);
    return order ? order : ORDER_OF(left->score, right->score);
}

typedef struct {
    UnrestKind kind;
    const char *key, *moved;
    double (*score)(const PdImport *import, const PdStore *store, const ImportedNode *node);
} Weighting;

static const Weighting region_balancer = { UNREST_BALANCE_REGION, "region-weight", "peers", region_score },
                       leader_balancer = { UNREST_BALANCE_LEADER, "leader-weight", "leaders", leader_score };

static const char *label_or_blank(const ImportedNode *node, const char *label)
{
    const char *value = label ? json_string_value(json_object_get(node->labels, label)) : NULL;
    return value ? value : "";
}

/* Weights that make the scores equal, with 1 for the middle store of each pool, so that a new store gets its share. */
static void weigh(const PdImport *import, const Weighting *balancer, const char *zone_label)
{
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(Weighed));
    EACH_POINTER (import->stores, const PdStore, store) {
        if (store->node == IMPORTED_NO_NODE || store->is_in_flux || (store->is_tiflash && balancer == &leader_balancer))
            continue;
        ImportedNode *node = imported_node(import->imported, (unsigned)store->node);
        g_autofree char *pool =
            g_strdup_printf("%d %s %s", store->is_tiflash, zone_label ? label_or_blank(node, TIER_LABEL) : "",
                            label_or_blank(node, zone_label));
        Weighed weighed = { node, g_string_chunk_insert_const(import->keys, pool),
                            balancer->score(import, store, node) };
        g_array_append_val(stores, weighed);
    }
    g_array_sort(stores, compare_weighed);
    const Weighed *all = (const Weighed *)stores->data;
    for (guint first = 0, end = 0; first < stores->len; first = end) {
        guint scoring = first;
        for (; end < stores->len && all[end].pool == all[first].pool; end++)
            scoring += all[end].score <= 0;
        double middle = scoring < end ? all[(scoring + end) / 2].score : 1;
        for (guint i = first; i < end; i++) {
            double weight = fmax(round(all[i].score / middle / LEAST_WEIGHT), 1) / (1 / LEAST_WEIGHT);
            g_autoptr(json_t) value = weight == 1 ? NULL : json_real(weight);
            restore(all[i].node->settings, balancer->key, value);
        }
    }
}

static void try_weights(Rest *rest, const Weighting *balancer, const char *zone_label)
{
    ImportedCluster *imported = rest->import->imported;
    if (rest->unrest.counts[balancer->kind] == 0)
        return;
    g_autoptr(json_t) before = json_object();
    EACH_POINTER (imported->nodes, const ImportedNode, node)
        json_object_set(before, node->name, json_object_get(node->settings, balancer->key));
    weigh(rest->import, balancer, zone_label);
    if (has_ended(rest, balancer->kind)) {
        imported_assume(imported,
                        "each store has the %s at which its %s are balanced, as no dump shows them moving or why they "
                        "are uneven: %s",
                        balancer->key, balancer->moved, dump_to_add(rest->import));
        return;
    }
    EACH_POINTER (imported->nodes, const ImportedNode, node)
        restore(node->settings, balancer->key, json_object_get(before, node->name));
}

static void test_inferred_locations(Rest *rest)
{
    ImportedCluster *imported = rest->import->imported;
    if (!rest->import->inferred.locations)
        return;
    if (rest->import->is_copying || rest->unrest.counts[UNREST_CHECKER] == 0) {
        imported_assume(imported, PD_LOCATIONS_KEY " is %s, as the stores have those labels: " PD_ADD_CONFIG,
                        json_text_at(imported->settings, PD_LOCATIONS_KEY));
        return;
    }
    json_object_del(imported->settings, PD_LOCATIONS_KEY);
    EACH_POINTER (imported->data, ImportedData, data) {
        const json_t *rules = json_object_get(data->settings, "placement-rules");
        for (size_t k = 0; rest->import->rules->len == 0 && k < json_array_size(rules); k++)
            json_object_del(json_array_get(rules, k), "location_labels");
    }
    rest->unrest = trial_run(imported, NULL);
}

static void keep_regions_apart(Rest *rest)
{
    static const char because[] = "merge regions that the cluster keeps apart";
    const char *interval = json_text_at(rest->import->imported->settings, "schedule.split-merge-interval");
    SimTime interval_ns = 60 * SIM_MINUTE;
    if (interval)
        units_parse_time(interval, &interval_ns, NULL);
    /* A younger cluster has not been allowed a merge yet. */
    if (rest->import->longest_up_s > 0 && rest->import->longest_up_s < (double)interval_ns / 1e9)
        return;
    try_setting(rest, UNREST_MERGES, "schedule.enable-cross-table-merge", "false", because);
    try_setting(rest, UNREST_MERGES, "schedule.merge-schedule-limit", "0", because);
}

static void calm_hot_regions(Rest *rest)
{
    static const char *const ratios[] = { "1.5", "3", "10" };
    static const char because[] = "move hot regions for the flows of one heartbeat";
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
        try_setting(rest, UNREST_HOT_REGION, "schedulers.balance-hot-region-scheduler.src-tolerance-ratio", ratios[i],
                    because);
    try_setting(rest, UNREST_HOT_REGION, "schedule.hot-region-schedule-limit", "0", because);
}

static void rest_untried(const PdImport *import, const char *zone_label)
{
    if (import->is_copying)
        return;
    weigh(import, &region_balancer, zone_label);
    weigh(import, &leader_balancer, NULL);
    imported_assume(import->imported,
                    "each store has the weights at which it is balanced, as nothing is being copied. The model was not "
                    "tried on this cluster: run it without events to see whether it is at rest");
}

void pd_bring_to_rest(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    keep_regions_whole(import);
    Rest rest = { import, trial_run(imported, NULL) };
    test_inferred_locations(&rest);
    g_auto(GStrv) labels = pd_location_labels(import);
    /* Where each zone has a peer of every region, only stores of one zone compete. */
    const char *zone_label = labels[0] ? labels[0] : "";
    if (!rest.unrest.ran) {
        rest_untried(import, zone_label);
        return;
    }
    keep_regions_apart(&rest);
    if (import->is_copying)
        return;
    calm_hot_regions(&rest);
    try_weights(&rest, &region_balancer, zone_label);
    try_weights(&rest, &region_balancer, NULL);
    try_weights(&rest, &leader_balancer, NULL);
    if (rest.unrest.counts[UNREST_MOVES] + rest.unrest.counts[UNREST_REBUILDS] > 0)
        imported_fact(imported,
                      "the dumps' rules move or add peers, though no dump shows one being copied: a run makes "
                      "those moves. If the cluster is at rest, take all dumps at one moment");
}
