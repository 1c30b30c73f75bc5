#include "models/plugin/terms.h"

#include "models/cluster/policy.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/shard.h"
#include "models/cluster/state/transfer.h"
#include "models/elasticsearch/master/admission.h"
#include "models/pd/config/settings.h"
#include "sim/util/ids.h"

#define MAX_REPLICAS_KEY "replication.max-replicas"
#define WASTE_KEY "index.merge.policy.deletes_pct_allowed"

/* The settings of one family of systems. NULL where it has none. */
typedef struct {
    const char *rate, *old_rate, *replay_rate, *start_delay, *amplification, *overhead;
} Keys;

static const Keys families[] = {
    { RECOVERY_RATE_KEY, NULL, REPLAY_RATE_KEY, "model.recovery.start_delay", "model.segments.merge_amplification",
      "model.segments.overhead" },
    { SNAPSHOT_RATE_KEY, OLD_SNAPSHOT_RATE_KEY, LOG_REPLAY_RATE_KEY, "model.snapshot.overhead",
      "model.compaction.amplification", NULL },
};

struct Terms {
    Cluster *cluster;
    const Keys *keys;
    GHashTable *settings;     /* the cluster's SettingValues, by key */
    GArray *limiters;         /* by node */
    ClusterSettings *elastic; /* NULL under PD, which has no limit on regions */
};

/* NULL if the system has no such setting. */
static const SettingValue *setting(const Terms *terms, const char *key)
{
    return key ? g_hash_table_lookup(terms->settings, key) : NULL;
}

static void take_settings(Terms *terms, SettingList values)
{
    for (size_t i = 0; i < values.count; i++)
        g_hash_table_insert(terms->settings, (char *)values.items[i].key, (void *)&values.items[i]);
    if (terms->elastic)
        settings_apply(values, terms->elastic);
}

Terms *terms_new(Cluster *cluster)
{
    Terms *terms = g_new(Terms, 1);
    *terms = (Terms){ cluster, families, g_hash_table_new(g_str_hash, g_str_equal),
                      g_array_new(FALSE, FALSE, sizeof(Limiters)), NULL };
    if (cluster->scenario->system->cluster_settings == &cluster_setting_table)
        terms->elastic = g_new0(ClusterSettings, 1);
    take_settings(terms, cluster->scenario->cluster_settings);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (setting(terms, families[i].rate))
            terms->keys = &families[i];
    return terms;
}

void terms_free(Terms *terms)
{
    g_hash_table_unref(terms->settings);
    g_array_unref(terms->limiters);
    if (terms->elastic)
        settings_clear(cluster_setting_table, terms->elastic);
    g_free(terms->elastic);
    g_free(terms);
}

/* NAN if it is not set. */
static double node_rate(const Terms *terms, NodeId node, const char *key)
{
    const SettingValue *own = key ? settings_find(cluster_node(terms->cluster, node)->spec->settings, key) : NULL;
    const SettingValue *value = own ? own : setting(terms, key);
    return !value ? NAN : value->number <= 0 ? INFINITY : value->number;
}

static void set_rates(const Terms *terms, NodeId node)
{
    Limiters limiters = terms_limiters(terms, node);
    double old_rate = node_rate(terms, node, terms->keys->old_rate);
    bandwidth_set_capacity(terms->cluster->bandwidth, limiters.copying,
                           isnan(old_rate) ? node_rate(terms, node, terms->keys->rate) : old_rate);
    bandwidth_set_capacity(terms->cluster->bandwidth, limiters.replaying,
                           node_rate(terms, node, terms->keys->replay_rate));
}

void terms_add_node(Terms *terms, NodeId node)
{
    Limiters limiters = { .copying = limiter_new(terms->cluster, terms->keys->rate, 0) };
    limiters.replaying = limiter_new(terms->cluster, terms->keys->replay_rate, 0);
    g_array_append_val(terms->limiters, limiters);
    set_rates(terms, node);
}

/* Without a `waste`, the data set keeps its limit on that. */
static void set_storage(const Terms *terms, DataId data, const SettingValue *waste)
{
    const SettingValue *overhead = setting(terms, terms->keys->overhead);
    data_set_storage(
        terms->cluster, data,
        (Storage){ .keeps_old_versions = overhead != NULL,
                   .overhead = overhead ? overhead->number : 0,
                   .most_waste = waste ? waste->number / 100 : cluster_data(terms->cluster, data)->storage.most_waste,
                   .merge_amplification = setting(terms, terms->keys->amplification)->number });
}

void terms_add_data(Terms *terms, DataId data)
{
    const SettingValue *own = settings_find(cluster_data(terms->cluster, data)->spec->settings, WASTE_KEY);
    set_storage(terms, data, own ? own : settings_find(terms->cluster->scenario->data_settings, WASTE_KEY));
}

static void want_copies(const Terms *terms, DataId data, uint32_t copies)
{
    const GArray *shards = cluster_data(terms->cluster, data)->shards;
    for (uint32_t number = 0; number < shards->len; number++)
        shard_set_wanted(terms->cluster, ids_at(shards, number), copies);
}

void terms_want_first_copies(Terms *terms, DataId data)
{
    const DataSpec *spec = cluster_data(terms->cluster, data)->spec;
    const SettingValue *for_all = setting(terms, MAX_REPLICAS_KEY);
    if (for_all)
        want_copies(terms, data, spec->copies > 0 ? spec->copies : (uint32_t)for_all->count);
    else
        want_copies(terms, data, index_first_copies(terms->cluster->scenario, spec));
}

void terms_set_cluster(Terms *terms, SettingList values)
{
    take_settings(terms, values);
    for (NodeId node = 0; node < terms->limiters->len; node++)
        set_rates(terms, node);
    for (DataId data = 0; data < terms->cluster->data->len; data++) {
        if (cluster_data(terms->cluster, data)->deleted)
            continue;
        set_storage(terms, data, NULL);
        if (settings_find(values, MAX_REPLICAS_KEY))
            terms_want_first_copies(terms, data);
    }
}

void terms_set_data(Terms *terms, DataId data, SettingList values)
{
    const SettingValue *replicas = settings_find(values, REPLICAS_KEY);
    set_storage(terms, data, settings_find(values, WASTE_KEY));
    if (replicas)
        want_copies(terms, data, 1 + (uint32_t)index_replicas(terms->cluster->scenario, replicas));
}

static Admission admission_of(const Terms *terms)
{
    return (Admission){ .cluster = terms->cluster, .settings = terms->elastic };
}

bool terms_may_create(const Terms *terms, const DataSpec *spec, GString *refusal)
{
    return !terms->elastic || admission_allows_index(admission_of(terms), spec, refusal);
}

bool terms_may_set(const Terms *terms, const GArray *data, SettingList values, GString *refusal)
{
    return !terms->elastic || admission_allows_settings(admission_of(terms), data, values, refusal);
}

void terms_review_start(const Terms *terms)
{
    if (terms->elastic)
        admission_review_start(admission_of(terms));
}

Limiters terms_limiters(const Terms *terms, NodeId node)
{
    return g_array_index(terms->limiters, Limiters, node);
}

SimTime terms_start_delay_ns(const Terms *terms)
{
    return setting(terms, terms->keys->start_delay)->time_ns;
}
