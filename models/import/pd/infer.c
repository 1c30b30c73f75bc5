/* The replication settings and the evictions that stores and regions show, where no dump of the config gives them. */
#include "models/import/pd/pd_import.h"
#include "sim/util/each.h"

/* balance-leader leaves a gap of twice its margin of 5 alone. */
enum { LEADER_GAP = 10 };

static bool is_tikv(const PdStore *store)
{
    return store->node != IMPORTED_NO_NODE && !store->is_tiflash;
}

unsigned pd_count_voters(const PdImport *import, const PdRegion *region)
{
    unsigned voters = 0;
    for (uint32_t i = 0; i < region->peer_count; i++)
        voters += !g_array_index(import->peers, PdPeer, region->first_peer + i).is_learner;
    return voters;
}

unsigned pd_usual_voters(const PdImport *import, const PdRegion *regions, guint count)
{
    unsigned tally[SCENARIO_MAX_COPIES + 1] = { 0 }, usual = 1;
    for (guint i = 0; i < count; i++)
        tally[pd_count_voters(import, &regions[i])]++;
    for (unsigned voters = 1; voters <= SCENARIO_MAX_COPIES; voters++)
        usual = tally[voters] >= tally[usual] && tally[voters] > 0 ? voters : usual;
    return usual;
}

/* 0 if the stores do not tell. */
static unsigned peers_for_each_leader(const PdImport *import)
{
    double peers = 0, leaders = 0, most = 0;
    EACH_POINTER (import->stores, const PdStore, store) {
        peers += is_tikv(store) ? fmax(store->region_count, 0) : 0;
        leaders += is_tikv(store) ? fmax(store->leader_count, 0) : 0;
        most = fmax(most, is_tikv(store) ? store->region_count : 0);
    }
    /* A store has one peer of a region at most, so fewer leaders than that are not all. */
    if (leaders == 0 || leaders < (1 - PD_ODD_SHARE) * most || peers > PD_MOST_INFERRED_REPLICAS * leaders)
        return 0;
    /* Between two counts, some regions have more than the default, or lack one of its three. */
    double ratio = peers / leaders;
    return (unsigned)(ratio > 2 + PD_ODD_SHARE ? fmax(floor(ratio + PD_ODD_SHARE), 3) : round(ratio));
}

static void infer_replicas(PdImport *import)
{
    unsigned replicas = !import->lacks_regions
                            ? pd_usual_voters(import, (const PdRegion *)import->regions->data, import->regions->len)
                            : peers_for_each_leader(import);
    /* No one asks for two voters, which survive no more than one: such regions lack their third. */
    if (replicas == 0 || replicas == 2 || replicas == PD_DEFAULT_REPLICAS)
        return;
    json_object_set_new(import->imported->settings, PD_REPLICAS_KEY, json_integer(replicas));
    imported_assume(import->imported, PD_REPLICAS_KEY " is %u, the peers that a region has: " PD_ADD_CONFIG, replicas);
}

static bool regions_lie_apart(const PdImport *import, const char *const *values, unsigned locations)
{
    guint crowded = 0;
    EACH_ITEM (import->regions, const PdRegion, region) {
        const PdPeer *peers = &g_array_index(import->peers, PdPeer, region->first_peer);
        unsigned voters = 0, used = 0;
        for (uint32_t k = 0; k < region->peer_count; k++) {
            if (peers[k].is_learner || !is_tikv(peers[k].store))
                continue;
            bool is_new = true;
            for (uint32_t earlier = 0; earlier < k; earlier++)
                is_new &= peers[earlier].is_learner || !is_tikv(peers[earlier].store) ||
                          values[peers[earlier].store->node] != values[peers[k].store->node];
            voters++;
            used += is_new;
        }
        crowded += used < MIN(voters, locations);
    }
    return crowded <= (import->is_copying ? PD_ODD_SHARE * import->regions->len : 0);
}

/* Whether the stores' counts leave room for every region to use as many locations as it can. */
static bool counts_allow_apart(const PdImport *import, const char *const *values, unsigned locations)
{
    g_autofree double *held = g_new0(double, import->imported->nodes->len);
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    double peers = 0, replicas = pd_setting_number(import, PD_REPLICAS_KEY, PD_DEFAULT_REPLICAS), usable = 0;
    EACH_POINTER (import->stores, const PdStore, store) {
        if (!is_tikv(store))
            continue;
        if (!g_hash_table_contains(firsts, values[store->node]))
            g_hash_table_insert(firsts, (char *)values[store->node], &held[store->node]);
        *(double *)g_hash_table_lookup(firsts, values[store->node]) += fmax(store->region_count, 0);
        peers += fmax(store->region_count, 0);
    }
    double regions = ceil(peers / replicas);
    for (guint node = 0; node < import->imported->nodes->len; node++)
        usable += fmin(held[node], regions);
    return peers > 0 &&
           usable >= (import->is_copying ? 1 - PD_ODD_SHARE : 1) * floor(peers / replicas) * fmin(replicas, locations);
}

static bool is_location_label(const PdImport *import, const char *label)
{
    g_autofree const char **values = g_new0(const char *, import->imported->nodes->len);
    g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
    EACH_POINTER (import->stores, const PdStore, store) {
        g_autofree char *value = pd_store_label(store, label);
        if (!is_tikv(store))
            continue;
        if (!value)
            return false;
        values[store->node] = g_string_chunk_insert_const(import->keys, value);
        g_hash_table_add(locations, (char *)values[store->node]);
    }
    unsigned count = g_hash_table_size(locations);
    return count > 1 && regions_lie_apart(import, values, count) &&
           (!import->lacks_regions || counts_allow_apart(import, values, count));
}

static void infer_location_labels(PdImport *import)
{
    static const char *const usual[] = { "region", "zone", "az", "dc", "rack", "host" };
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (is_location_label(import, usual[i]))
            g_string_append_printf(list, "%s%s", list->len > 0 ? "," : "", usual[i]);
    if (list->len == 0)
        return;
    json_object_set_new(import->imported->settings, PD_LOCATIONS_KEY, json_string(list->str));
    import->inferred.locations = true;
}

void pd_infer_replication(PdImport *import)
{
    if (json_object_get(import->imported->settings, PD_REPLICAS_KEY))
        return;
    infer_replicas(import);
    infer_location_labels(import);
}

static bool rejects_leaders(const ImportedCluster *imported, const ImportedNode *node)
{
    EACH_MEMBER (node->labels, label, value) {
        g_autofree char *key = g_strconcat("label-property.reject-leader.", label, NULL);
        if (json_has_text(json_object_get(imported->settings, key), json_string_value(value)))
            return true;
    }
    return false;
}

void pd_infer_evictions(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    if (import->knows_evictions)
        return;
    double most_leaders = 0;
    EACH_POINTER (import->stores, PdStore, store)
        most_leaders = fmax(most_leaders, store->placed_leaders);
    /* Rules may keep leaders off a store too, and say so more exactly. */
    EACH_ITEM (import->rules, const PdRule, rule)
        if (json_is_word_at(rule->json, "role", "leader") || json_is_word_at(rule->json, "role", "follower"))
            return;
    unsigned evicted = 0;
    for (guint i = 0; most_leaders > LEADER_GAP && i < import->stores->len; i++) {
        const PdStore *store = import->stores->pdata[i];
        if (!is_tikv(store) || store->placed_leaders > 0 || store->placed_bytes == 0 || store->is_in_flux)
            continue;
        const ImportedNode *node = imported_node(imported, (unsigned)store->node);
        if (rejects_leaders(imported, node) ||
            json_has_text(json_object_get(imported->settings, PD_EVICTED_KEY), node->name))
            continue;
        pd_append_to_setting(imported, PD_EVICTED_KEY, node->name);
        evicted++;
    }
    if (evicted > 0)
        imported_assume(imported, "stores with peers but no leader are under evict-leader (%u): " PD_ADD_EVICTIONS,
                        evicted);
}
