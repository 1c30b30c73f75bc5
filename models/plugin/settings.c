#include "models/plugin/settings.h"

#include "models/cluster/actions.h"
#include "sim/util/ids.h"

/* NAN if it is not set. */
static double node_rate(const PluginSettings *settings, NodeId node, const char *key)
{
    const SettingValue *own = settings_find(cluster_node(settings->cluster, node)->spec->settings, key);
    const SettingValue *value = own ? own : settings_find(plugin_settings_in_force(settings), key);
    return !value ? NAN : value->number <= 0 ? INFINITY : value->number;
}

static void set_rates(const PluginSettings *settings, NodeId node)
{
    const TransferModel *model = settings->model;
    Limiters limiters = plugin_settings_limiters(settings, node);
    double older_rate = model->older_rate_key ? node_rate(settings, node, model->older_rate_key) : NAN;
    double rate = model->node_rate ? model->node_rate(settings->cluster->scenario, plugin_settings_in_force(settings),
                                                      cluster_node(settings->cluster, node)->spec)
                                   : node_rate(settings, node, model->rate_key);
    bandwidth_set_capacity(settings->cluster->bandwidth, limiters.copying, isnan(older_rate) ? rate : older_rate);
    bandwidth_set_capacity(settings->cluster->bandwidth, limiters.replaying,
                           node_rate(settings, node, model->replay_rate_key));
}

static void take_values(PluginSettings *settings, SettingList values)
{
    g_array_append_vals(settings->values, values.items, (guint)values.count);
    settings->start_delay_ns =
        settings_find(plugin_settings_in_force(settings), settings->model->start_delay_key)->time_ns;
}

PluginSettings plugin_settings_start(Cluster *cluster)
{
    PluginSettings settings = { .cluster = cluster,
                                .model = cluster->scenario->system->transfer_model,
                                .values = g_array_new(FALSE, FALSE, sizeof(SettingValue)),
                                .limiters = g_array_new(FALSE, FALSE, sizeof(Limiters)) };
    take_values(&settings, cluster->scenario->cluster_settings);
    return settings;
}

void plugin_settings_clear(PluginSettings *settings)
{
    g_array_unref(settings->values);
    g_array_unref(settings->limiters);
}

void plugin_settings_add_node(PluginSettings *settings, NodeId node)
{
    Limiters limiters = { .copying = limiter_new(settings->cluster, settings->model->rate_key, 0) };
    limiters.replaying = limiter_new(settings->cluster, settings->model->replay_rate_key, 0);
    g_array_append_val(settings->limiters, limiters);
    set_rates(settings, node);
}

void plugin_settings_add_data(PluginSettings *settings, DataId data)
{
    Cluster *cluster = settings->cluster;
    const DataSpec *spec = cluster_data(cluster, data)->spec;
    const char *feature = settings->model->own_feature ? settings->model->own_feature(cluster->scenario, spec) : NULL;
    if (feature && !cluster->failure)
        source_location_fail(spec->location, &cluster->failure,
                             "%s has %s, which a plug-in that is a whole policy cannot run", spec->naming.name,
                             feature);
    Storage storage = { 0 };
    settings->model->storage(plugin_settings_in_force(settings), &storage);
    settings->model->storage(settings->cluster->scenario->data_settings, &storage);
    settings->model->storage(cluster_data(settings->cluster, data)->spec->settings, &storage);
    data_set_storage(settings->cluster, data, storage);
}

static void want_copies(Cluster *cluster, DataId data, uint32_t copies)
{
    const GArray *shards = cluster_data(cluster, data)->shards;
    for (uint32_t number = 0; number < shards->len; number++)
        shard_set_wanted(cluster, ids_at(shards, number), copies);
}

void plugin_settings_want_first_copies(PluginSettings *settings, DataId data)
{
    Cluster *cluster = settings->cluster;
    const DataSpec *spec = cluster_data(cluster, data)->spec;
    want_copies(cluster, data,
                settings->model->first_copies(cluster->scenario, plugin_settings_in_force(settings), spec));
}

void plugin_settings_set_data(PluginSettings *settings, DataId data, SettingList values)
{
    Cluster *cluster = settings->cluster;
    Storage storage = cluster_data(cluster, data)->storage;
    settings->model->storage(values, &storage);
    data_set_storage(cluster, data, storage);
    uint32_t copies = settings->model->copies_after(cluster->scenario, values, cluster_data(cluster, data)->spec);
    if (copies > 0)
        want_copies(cluster, data, copies);
}

void plugin_settings_set_cluster(PluginSettings *settings, SettingList values)
{
    take_values(settings, values);
    for (NodeId node = 0; node < settings->limiters->len; node++)
        set_rates(settings, node);
    for (DataId data = 0; data < settings->cluster->data->len; data++)
        if (!cluster_data(settings->cluster, data)->deleted)
            plugin_settings_set_data(settings, data, values);
}
