/* The rules that tables' peers show, where no dump gives them. */
#include "models/import/groups.h"
#include "models/import/pd/pd_import.h"
#include "sim/util/each.h"

#define RULES_KEY "placement-rules"

static json_t *voter_rule(const PdImport *import, unsigned count)
{
    json_t *rule = json_pack("{s:s, s:i}", "role", "voter", "count", (int)count);
    g_auto(GStrv) labels = pd_location_labels(import);
    for (char **label = labels; *label; label++)
        json_array_append_new(json_member(rule, "location_labels", json_array), json_string(*label));
    json_object_set(rule, "isolation_level",
                    json_object_get(import->imported->settings, "replication.isolation-level"));
    return rule;
}

static json_t *constraints(const char *key, const char *value)
{
    return json_pack("[{s:s, s:s, s:[s]}]", "key", key, "op", "in", "values", value);
}

static unsigned default_voters(const PdImport *import)
{
    return (unsigned)CLAMP(pd_setting_number(import, PD_REPLICAS_KEY, PD_DEFAULT_REPLICAS), 1, SCENARIO_MAX_COPIES);
}

static bool may_infer_rules(const PdImport *import)
{
    return pd_uses_rules(import) && (import->rules->len == 0 || import->lacks_regions);
}

void pd_mark_short_regions(PdImport *import)
{
    unsigned wanted = default_voters(import), stores = 0;
    EACH_POINTER (import->stores, const PdStore, store)
        stores += store->node != IMPORTED_NO_NODE && !store->is_tiflash && !store->is_in_flux;
    for (guint i = 0; may_infer_rules(import) && !import->is_copying && i < import->regions->len; i++) {
        PdRegion *region = &g_array_index(import->regions, PdRegion, i);
        unsigned voters = pd_count_voters(import, region);
        region->stays_short = voters > 0 && voters < wanted && voters < stores;
        region->stands_apart |= region->stays_short;
    }
}

static unsigned most_tiflash_peers(const PdImport *import, const PdRegion *regions, guint count)
{
    unsigned most = 0;
    for (guint i = 0; i < count; i++) {
        unsigned peers = 0;
        for (uint32_t k = 0; k < regions[i].peer_count; k++)
            peers += g_array_index(import->peers, PdPeer, regions[i].first_peer + k).store->is_tiflash;
        most = MAX(most, peers);
    }
    return most;
}

json_t *pd_infer_rules(PdImport *import, const PdRegion *regions, guint count)
{
    if (!may_infer_rules(import))
        return NULL;
    unsigned wanted = default_voters(import), voters = pd_usual_voters(import, regions, count);
    unsigned learners = most_tiflash_peers(import, regions, count);
    /* A few regions with a voter too many are in the middle of a move. */
    bool has_more = voters > wanted + 1 ||
                    (voters > wanted && (count > fmax(PD_ODD_SHARE * import->regions->len, 2) && !import->is_copying));
    if (!has_more && !regions->stays_short && learners == 0)
        return NULL;
    json_t *rules = json_pack("[o]", voter_rule(import, has_more || regions->stays_short ? voters : wanted));
    if (regions->stays_short)
        json_array_append_new(rules, json_pack("{s:s, s:i, s:o}", "role", "voter", "count", (int)(wanted - voters),
                                               "label_constraints", constraints("unknown-rule", "unmet")));
    if (learners > 0)
        json_array_append_new(rules, json_pack("{s:s, s:i, s:o}", "role", "learner", "count", (int)learners,
                                               "label_constraints", constraints("engine", "tiflash")));
    import->inferred.wide_tables += has_more;
    import->inferred.short_regions += regions->stays_short ? count : 0;
    import->inferred.tiflash_tables += learners > 0;
    return rules;
}

static void confine_tables(PdImport *import, const Groups *tiers, const char *label)
{
    ImportedCluster *imported = import->imported;
    unsigned confined = 0;
    EACH_POINTER (imported->data, ImportedData, data) {
        int home = groups_home_of(tiers, data);
        if (home == NO_GROUP)
            continue;
        if (!json_object_get(data->settings, RULES_KEY))
            json_object_set_new(data->settings, RULES_KEY,
                                json_pack("[o]", voter_rule(import, default_voters(import))));
        json_object_set_new(json_array_get(json_object_get(data->settings, RULES_KEY), 0), "label_constraints",
                            constraints(label, tiers->keys[home]));
        confined++;
    }
    for (unsigned node = 0; node < imported->nodes->len; node++)
        if (tiers->of[node] != NO_GROUP && !json_object_get(imported_node(imported, node)->labels, TIER_LABEL))
            json_object_set_new(imported_node(imported, node)->labels, TIER_LABEL,
                                json_string(tiers->keys[tiers->of[node]]));
    imported_assume(imported,
                    "tables that lie on stores of one %s have a rule that keeps them there (%u): " PD_ADD_RULES, label,
                    confined);
}

static void infer_tiers(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    g_autofree double *copies = groups_count_placed(imported);
    EACH_POINTER (import->stores, const PdStore, store)
        if (store->node != IMPORTED_NO_NODE && store->is_tiflash)
            copies[store->node] = NAN;
    json_t *labels = groups_candidate_labels(imported, copies);
    EACH_MEMBER (labels, label, value) {
        g_autoptr(Groups) tiers = groups_by_label(imported, label, copies);
        if (tiers && groups_confine_data(tiers, imported, false)) {
            confine_tables(import, tiers, label);
            return;
        }
    }
}

void pd_finish_rules(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    if (may_infer_rules(import) && !import->lacks_regions)
        infer_tiers(import);
    if (import->inferred.wide_tables > 0)
        imported_assume(imported,
                        "tables with more voters than " PD_REPLICAS_KEY " have a rule for them (%u): " PD_ADD_RULES,
                        import->inferred.wide_tables);
    if (import->inferred.tiflash_tables > 0)
        imported_assume(imported, "tables with peers on TiFlash have a rule for those learners (%u): " PD_ADD_RULES,
                        import->inferred.tiflash_tables);
    if (import->inferred.short_regions > 0)
        imported_assume(imported,
                        "regions that lack a voter while nothing is being copied have a rule that no store meets "
                        "(%u): " PD_ADD_RULES,
                        import->inferred.short_regions);
}
