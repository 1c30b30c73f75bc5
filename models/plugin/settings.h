/* The settings in force under a whole policy, put into effect by the system's TransferModel. */
#pragma once

#include "models/cluster/transfer_model.h"

typedef struct {
    LinkId copying, replaying;
} Limiters;

typedef struct {
    Cluster *cluster;
    const TransferModel *model;
    GArray *values;   /* the cluster's SettingValues, the latest last */
    GArray *limiters; /* by node */
    SimTime start_delay_ns;
} PluginSettings;

PluginSettings plugin_settings_start(Cluster *cluster);
void plugin_settings_clear(PluginSettings *settings);

/* Nodes are added in the order of their ids. */
void plugin_settings_add_node(PluginSettings *settings, NodeId node);
void plugin_settings_add_data(PluginSettings *settings, DataId data);
/* Has the shards of a data set that is made during the run want their copies. */
void plugin_settings_want_first_copies(PluginSettings *settings, DataId data);
void plugin_settings_set_cluster(PluginSettings *settings, SettingList values);
void plugin_settings_set_data(PluginSettings *settings, DataId data, SettingList values);

static inline SettingList plugin_settings_in_force(const PluginSettings *settings)
{
    return (SettingList){ (const void *)settings->values->data, settings->values->len };
}

static inline Limiters plugin_settings_limiters(const PluginSettings *settings, NodeId node)
{
    return g_array_index(settings->limiters, Limiters, node);
}
