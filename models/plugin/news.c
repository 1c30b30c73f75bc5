#include "models/plugin/news.h"

#include "models/cluster/actions.h"

static void call(PolicyPlugin *host, ShardsimEvent event)
{
    Session *session = &host->session;
    if (!session->cluster->failure)
        session->plugin->calls.on_event(&session->api, session->state, &event);
}

static bool load_has_changed(const PolicyPlugin *host)
{
    for (uint32_t i = 0; i < host->old_loads->len; i++) {
        const OldLoad *old = &g_array_index(host->old_loads, OldLoad, i);
        Load load = cluster_shard(host->session.cluster, old->shard)->offered;
        if (load.read_bytes_s != old->load.read_bytes_s || load.write_bytes_s != old->load.write_bytes_s)
            return true;
    }
    return false;
}

static void release_drained(const PolicyPlugin *host)
{
    Cluster *cluster = host->session.cluster;
    for (NodeId id = 0; id < host->drains->len; id++)
        if (host->drains->data[id] == DRAIN_AND_LEAVE && node_is_up(cluster, id) &&
            cluster_node(cluster, id)->serving == 0 && cluster_node(cluster, id)->incoming->len == 0 &&
            !quorum_has_voter_on(host->quorum, id))
            node_remove(cluster, id);
}

static void deliver(void *context, G_GNUC_UNUSED uint32_t argument)
{
    PolicyPlugin *host = context;
    if (load_has_changed(host))
        news_tell(host, SHARDSIM_LOAD_CHANGED, ID_NONE, ID_NONE, ID_NONE);
    g_array_set_size(host->old_loads, 0);
    for (uint32_t i = 0; i < host->news->len; i++)
        call(host, g_array_index(host->news, ShardsimEvent, i));
    g_array_set_size(host->news, 0);
    release_drained(host);
}

void news_deliver_soon(PolicyPlugin *host)
{
    EventQueue *queue = host->session.cluster->queue;
    if (queue_due(queue, host->delivery) == SIM_NEVER)
        host->delivery = queue_schedule(queue, queue_now(queue), deliver, host, 0);
}

void news_tell(PolicyPlugin *host, uint32_t kind, NodeId node, DataId data, ShardId shard)
{
    ShardsimEvent event = { .kind = kind, .node = node, .data = data, .shard = shard };
    g_array_append_val(host->news, event);
    news_deliver_soon(host);
}
