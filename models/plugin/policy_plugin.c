#include "models/plugin/policy_plugin.h"

#include "models/cluster/actions.h"
#include "models/plugin/alarms.h"
#include "models/plugin/copying.h"
#include "models/plugin/requests.h"
#include "models/plugin/start.h"

static bool is_draining(const Session *session, NodeId node)
{
    return ((const PolicyPlugin *)session)->drains->data[node] != DRAIN_NONE;
}

static void enrol(PolicyPlugin *host, NodeId node)
{
    g_byte_array_append(host->drains, &(guint8){ DRAIN_NONE }, 1);
    plugin_settings_add_node(&host->settings, node);
}

static void *create(Cluster *cluster)
{
    PolicyPlugin *host = g_new(PolicyPlugin, 1);
    *host = (PolicyPlugin){ .settings = plugin_settings_start(cluster),
                            .drains = g_byte_array_new(),
                            .replayed_to = g_array_new(FALSE, TRUE, sizeof(double)),
                            .news = g_array_new(FALSE, FALSE, sizeof(ShardsimEvent)),
                            .old_loads = g_array_new(FALSE, FALSE, sizeof(OldLoad)),
                            .alarms = g_hash_table_new_full(NULL, NULL, NULL, g_free) };
    for (NodeId node = 0; node < cluster->nodes->len; node++)
        enrol(host, node);
    for (DataId data = 0; data < cluster->data->len; data++)
        plugin_settings_add_data(&host->settings, data);
    bool places = attachment_of(cluster)->plugin->calls.place != NULL;
    (places ? start_as_given : start_like_stock)(cluster);
    if (host->settings.model->review_start)
        host->settings.model->review_start(cluster);
    session_open(&host->session, cluster, is_draining);
    if (places)
        start_as_placed(&host->session);
    host->quorum = quorum_new(cluster);
    host->session.api.objection = requests_objection;
    host->session.api.request = requests_make;
    host->session.api.set_timer = alarms_set;
    news_tell(host, SHARDSIM_START, ID_NONE, ID_NONE, ID_NONE);
    return host;
}

static void destroy(void *policy)
{
    PolicyPlugin *host = policy;
    session_close(&host->session);
    plugin_settings_clear(&host->settings);
    quorum_free(host->quorum);
    g_byte_array_unref(host->drains);
    g_array_unref(host->replayed_to);
    g_array_unref(host->news);
    g_array_unref(host->old_loads);
    g_hash_table_unref(host->alarms);
    g_free(host);
}

static void node_added(void *policy, NodeId node)
{
    enrol(policy, node);
    news_tell(policy, SHARDSIM_NODE_ADDED, node, ID_NONE, ID_NONE);
}

static void node_lost(void *policy, NodeId node)
{
    news_tell(policy, SHARDSIM_NODE_LOST, node, ID_NONE, ID_NONE);
    copying_review_node(policy, node);
}

static void node_back(void *policy, NodeId node)
{
    news_tell(policy, SHARDSIM_NODE_BACK, node, ID_NONE, ID_NONE);
    copying_review_node(policy, node);
}

static void node_changed(void *policy, NodeId node)
{
    news_tell(policy, SHARDSIM_NODE_CHANGED, node, ID_NONE, ID_NONE);
}

static bool may_create_data(void *policy, const DataSpec *spec, GString *refusal)
{
    const PluginSettings *settings = &((PolicyPlugin *)policy)->settings;
    return !settings->model->may_create_data ||
           settings->model->may_create_data(settings->cluster, plugin_settings_in_force(settings), spec, refusal);
}

static void data_created(void *policy, DataId data)
{
    PolicyPlugin *host = policy;
    plugin_settings_add_data(&host->settings, data);
    plugin_settings_want_first_copies(&host->settings, data);
    news_tell(host, SHARDSIM_DATA_CREATED, ID_NONE, data, ID_NONE);
}

static void data_deleting(void *policy, DataId data)
{
    Cluster *cluster = ((PolicyPlugin *)policy)->session.cluster;
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        ShardId shard = cluster_transfer(cluster, id)->plan.shard;
        if (shard != ID_NONE && cluster_shard(cluster, shard)->data == data)
            transfer_cancel(cluster, id);
    }
    news_tell(policy, SHARDSIM_DATA_DELETED, ID_NONE, data, ID_NONE);
}

static void load_changing(void *policy, ShardId shard)
{
    PolicyPlugin *host = policy;
    OldLoad old = { shard, cluster_shard(host->session.cluster, shard)->offered };
    g_array_append_val(host->old_loads, old);
    news_deliver_soon(host);
}

static bool drain(void *policy, NodeId node, bool remove, G_GNUC_UNUSED GString *refusal)
{
    PolicyPlugin *host = policy;
    host->drains->data[node] = remove ? DRAIN_AND_LEAVE : DRAIN_AND_STAY;
    news_tell(host, SHARDSIM_NODE_DRAINING, node, ID_NONE, ID_NONE);
    return true;
}

static bool move(void *policy, ShardId shard, NodeId from, NodeId to, GString *refusal)
{
    const char *objection = requests_objection(policy, SHARDSIM_MOVE, shard, from, to);
    if (objection)
        g_string_assign(refusal, objection);
    else
        requests_make(policy, SHARDSIM_MOVE, shard, from, to, "manual move");
    return !objection;
}

static bool set_cluster(void *policy, SettingList values, G_GNUC_UNUSED GString *refusal)
{
    plugin_settings_set_cluster(&((PolicyPlugin *)policy)->settings, values);
    news_tell(policy, SHARDSIM_SETTINGS_CHANGED, ID_NONE, ID_NONE, ID_NONE);
    return true;
}

static bool may_set_data(void *policy, const GArray *data, SettingList values, GString *refusal)
{
    const PluginSettings *settings = &((PolicyPlugin *)policy)->settings;
    return !settings->model->may_set_data ||
           settings->model->may_set_data(settings->cluster, plugin_settings_in_force(settings), data, values, refusal);
}

static void set_data(void *policy, DataId data, SettingList values)
{
    plugin_settings_set_data(&((PolicyPlugin *)policy)->settings, data, values);
    news_tell(policy, SHARDSIM_SETTINGS_CHANGED, ID_NONE, data, ID_NONE);
}

static double copy_rate(void *policy, NodeId node)
{
    const PolicyPlugin *host = policy;
    return bandwidth_capacity(host->session.cluster->bandwidth,
                              plugin_settings_limiters(&host->settings, node).copying);
}

static bool will_act(void *policy)
{
    const PolicyPlugin *host = policy;
    return host->holding_alarms > 0 || host->news->len > 0;
}

static bool is_stuck(void *policy, GString *why)
{
    const PolicyPlugin *host = policy;
    const Cluster *cluster = host->session.cluster;
    const char *name = host->session.plugin->calls.name;
    for (ShardId id = 0; why->len == 0 && id < cluster->shards->len; id++) {
        const Shard *shard = cluster_shard(cluster, id);
        if (shard->data != ID_NONE && !quorum_holds(host->quorum, id))
            g_string_printf(why, "%s/%u has lost its quorum, so it cannot be repaired.",
                            cluster_data(cluster, shard->data)->name, shard->number);
        else if (shard->data != ID_NONE && shard->serving < shard->wanted)
            g_string_printf(why, "%s/%u has %u of its %u copies, and plug-in \"%s\" adds no more.",
                            cluster_data(cluster, shard->data)->name, shard->number, shard->serving, shard->wanted,
                            name);
    }
    for (NodeId node = 0; why->len == 0 && node < host->drains->len; node++)
        if (host->drains->data[node] != DRAIN_NONE && cluster_node(cluster, node)->serving > 0)
            g_string_printf(why, "%s is being drained, but plug-in \"%s\" leaves copies on it.",
                            cluster_node(cluster, node)->name, name);
    return why->len > 0;
}

static bool has_lost_quorum(void *policy, ShardId shard)
{
    return quorum_is_lost(((const PolicyPlugin *)policy)->quorum, shard);
}

static void conclude(void *policy)
{
    session_conclude(policy);
}

PolicyType policy_plugin_policy(const PolicyType *stock)
{
    return (PolicyType){ .orders_keys = stock->orders_keys,
                         .reads_at_leader = stock->reads_at_leader,
                         .copy_rate = copy_rate,
                         .create = create,
                         .destroy = destroy,
                         .node_added = node_added,
                         .node_lost = node_lost,
                         .node_back = node_back,
                         .node_relabelled = node_changed,
                         .node_changed = node_changed,
                         .may_create_data = may_create_data,
                         .data_created = data_created,
                         .data_deleting = data_deleting,
                         .load_changing = load_changing,
                         .drain = drain,
                         .move = move,
                         .set_cluster = set_cluster,
                         .may_set_data = may_set_data,
                         .set_data = set_data,
                         .stage_done = copying_stage_done,
                         .transfer_failed = copying_failed,
                         .will_act = will_act,
                         .has_lost_quorum = has_lost_quorum,
                         .is_stuck = is_stuck,
                         .conclude = conclude };
}
