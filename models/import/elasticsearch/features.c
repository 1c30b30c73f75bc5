/* Which of the settings that a scenario cannot have would change its result. */
#include "models/import/elasticsearch/elastic.h"
#include "models/import/setting_fate.h"
#include "models/import/unmodelled.h"
#include "sim/util/each.h"

/* Where the settings of allocation and recovery are. An unknown one elsewhere is taken for a plug-in's. */
static bool is_about_allocation(const char *key)
{
    static const char *const prefixes[] = {
        "cluster.routing.",  "cluster.blocks.", "cluster.max_shards", "indices.recovery.", "index.routing.",
        "index.allocation.", "index.blocks.",   "index.unassigned.",  "index.auto_expand", "index.number_of_",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(key, prefixes[i]))
            return true;
    return false;
}

/* A scenario accepts these without effect, which is right only while they are off. */
static bool turns_feature_on(const char *key, const json_t *value)
{
    static const struct {
        const char *key, *off;
    } switches[] = {
        { ALLOCATION_KEY "write_load_decider.enabled", "disabled" },
        { ALLOCATION_KEY "index_balance_decider.enabled", "false" },
        { "cluster.auto_force_merge.enabled", "false" },
        { "data_streams.auto_sharding.enabled", "false" },
    };
    const char *text = json_is_string(value) ? json_string_value(value) : json_is_true(value) ? "true" : "false";
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (g_str_equal(key, switches[i].key))
            return g_ascii_strcasecmp(text, switches[i].off) != 0;
    return false;
}

/* `unknown` is the set of keys that are noted already. */
static void check_setting(ImportedCluster *imported, SettingFate fate, const char *key, const json_t *value,
                          const char *owner, json_t *unknown)
{
    bool is_on = fate != FATE_TAKEN && turns_feature_on(key, value);
    if (fate == FATE_REFUSED || is_on || (fate == FATE_UNKNOWN && is_about_allocation(key))) {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        const char *lack = fate == FATE_UNKNOWN && !is_on ? ", and the setting is unknown" : "";
        unmodelled_add(imported, key, "%.200s has %.80s%s", owner, text, lack);
    } else if (fate == FATE_UNKNOWN) {
        json_object_set_new(unknown, key, json_true());
    }
}

/* The disk decider judges each path by itself, and a shard must fit on one. */
static void check_paths(ImportedCluster *imported, const Sighting *node)
{
    g_auto(GStrv) paths = imported_split_words(json_object_get(node->settings, "path.data"));
    unsigned count = MAX(g_strv_length(paths), node->data_paths);
    if (count > 1 && node->holds_data)
        unmodelled_add(imported, "path.data", "%.200s has %u data paths", node->name, count);
}

static void assume_no_effect(ImportedCluster *imported, json_t *unknown)
{
    enum { MOST_NAMED = 5 };
    g_autoptr(GString) names = g_string_new(NULL);
    size_t named = 0;
    EACH_MEMBER (unknown, key, mark)
        if (!imported->anonymise && named++ < MOST_NAMED)
            g_string_append_printf(names, "%s%s", named > 1 ? ", " : ": ", key);
    if (json_object_size(unknown) > 0)
        imported_assume(imported, "%zu unknown settings, none of allocation or recovery, have no effect%s%s",
                        json_object_size(unknown), names->str, named > MOST_NAMED ? ", ..." : "");
}

void elastic_check_features(Elastic *elastic)
{
    ImportedCluster *imported = elastic->imported;
    g_autoptr(json_t) unknown = json_object();
    EACH_MEMBER (imported->settings, key, value)
        check_setting(imported, setting_fate(imported, HELD_BY_CLUSTER, key, value), key, value, "the cluster",
                      unknown);
    EACH_MEMBER (elastic->layers[LAYER_DEFAULTS], key, value)
        if (!json_object_get(imported->settings, key) && turns_feature_on(key, value))
            check_setting(imported, FATE_WITHOUT_EFFECT, key, value, "the cluster", unknown);
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        const Sighting *node = elastic_node(elastic, i);
        json_t *drawn = imported_node(imported, i)->settings;
        EACH_MEMBER (drawn, key, value)
            check_setting(imported, setting_fate(imported, HELD_BY_NODE, key, value), key, value, node->name, unknown);
        /* Those that the model has are among the drawn ones or the cluster's, unless the API has overridden them. */
        EACH_MEMBER (node->settings, key, value) {
            SettingFate fate = setting_fate(imported, HELD_BY_NODE, key, value);
            if (fate != FATE_TAKEN && fate != FATE_REFUSED && !json_object_get(imported->settings, key))
                check_setting(imported, fate, key, value, node->name, unknown);
        }
        check_paths(imported, node);
    }
    unsigned closed = 0;
    EACH_POINTER (elastic->drawn, const ListedIndex, index) {
        EACH_MEMBER (index->data->settings, key, value)
            check_setting(imported, setting_fate(imported, HELD_BY_DATA, key, value), key, value, index->name, unknown);
        closed += json_true_at(index->settings, "index.verified_before_close");
    }
    if (closed > 0)
        imported_assume(imported, "%u closed indices count towards the limit on shards, as open ones do", closed);
    assume_no_effect(imported, unknown);
}
