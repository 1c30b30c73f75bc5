/* Tiers that Elasticsearch's roles make. */
#include "models/import/elasticsearch/elastic.h"
#include "sim/util/each.h"

#define TIER_PREFERENCE INDEX_ALLOCATION_KEY "include._tier_preference"

enum { HOT, WARM, COLD, FROZEN, CONTENT, TIERS, ALL_TIERS = (1 << TIERS) - 1 };
static const char *const tier_roles[TIERS] = { "data_hot", "data_warm", "data_cold", "data_frozen", "data_content" };

/* A bit for each. */
static unsigned tiers_of(const Elastic *elastic, unsigned node)
{
    const char *listed = elastic_node(elastic, node)->roles;
    if (!listed || !g_str_has_prefix(elastic->imported->system, "elasticsearch"))
        return ALL_TIERS;
    g_autofree char *words = g_strcanon(g_ascii_strdown(listed, -1), G_CSET_a_2_z "_", ' ');
    g_auto(GStrv) roles = g_strsplit(words, " ", -1);
    unsigned tiers = 0;
    for (unsigned tier = 0; tier < TIERS; tier++)
        tiers |= g_strv_contains((const char *const *)roles, tier_roles[tier]) ? 1U << tier : 0;
    return tiers == 0 || g_strv_contains((const char *const *)roles, "data") ? ALL_TIERS : tiers;
}

const char *elastic_tier_role(const Elastic *elastic, unsigned node)
{
    if (elastic_special_role(elastic, node) == SPECIAL_WARM)
        return "warm";
    unsigned tiers = tiers_of(elastic, node);
    return tiers == ALL_TIERS ? "" : tier_roles[g_bit_nth_lsf(tiers, -1)];
}

/* The model's default tier is data_content, which would pull an index off the tier that it is on. */
void elastic_draw_tier_preferences(Elastic *elastic)
{
    ImportedCluster *imported = elastic->imported;
    g_autofree unsigned *tiers = g_new0(unsigned, elastic->nodes->len);
    for (unsigned node = 0; node < elastic->nodes->len; node++)
        tiers[node] = tiers_of(elastic, node);
    unsigned kept = 0, spanning = 0;
    EACH_POINTER (imported->data, ImportedData, data) {
        unsigned shared = ALL_TIERS;
        EACH_ITEM (data->placement, const int, node)
            shared &= *node == IMPORTED_NO_NODE ? ALL_TIERS : tiers[*node];
        /* A mount's default is a colder tier. */
        bool is_mounted = g_strcmp0(json_text_at(data->settings, "index.store.type"), "snapshot") == 0;
        if (data->is_cached || (shared & 1U << (is_mounted ? COLD : CONTENT)) ||
            json_object_get(data->settings, TIER_PREFERENCE))
            continue;
        json_object_set_new(data->settings, TIER_PREFERENCE,
                            shared ? json_string(tier_roles[g_bit_nth_lsf(shared, -1)]) : json_array());
        ++*(shared ? &kept : &spanning);
    }
    if (kept > 0)
        imported_assume(imported, "%u indices prefer the tier that they are on (add _settings)", kept);
    if (spanning > 0)
        imported_assume(imported, "%u indices that lie on several tiers prefer none (add _settings)", spanning);
}
