#include "models/cluster/state/channels.h"

#include "models/cluster/state/log.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

static Channel channel_new(Cluster *cluster, double speed_bytes_s, unsigned kind)
{
    return (Channel){ .link = bandwidth_add_link(cluster->bandwidth, speed_bytes_s, kind),
                      .speed_bytes_s = speed_bytes_s };
}

double channel_healthy_speed(const NodeSpec *spec, int channel)
{
    const double speeds[NODE_CHANNELS] = { spec->disk_read_bytes_s, spec->disk_write_bytes_s, spec->nic_bytes_s,
                                           spec->nic_bytes_s };
    return speeds[channel];
}

void channels_connect(Cluster *cluster, NodeId id)
{
    Node *node = cluster_node_mut(cluster, id);
    for (int channel = 0; channel < NODE_CHANNELS; channel++)
        node->channels[channel] =
            channel_new(cluster, channel_healthy_speed(node->spec, channel), channel < NIC_IN ? LIMIT_DISK : LIMIT_NIC);
    channels_choose_uplinks(cluster, id);
    channels_touch(cluster, id);
}

static UplinkId uplink_for(Cluster *cluster, uint32_t level, const char *value)
{
    g_autofree char *key = g_strdup_printf("%u %s", level, value);
    void *found = NULL;
    if (g_hash_table_lookup_extended(cluster->uplink_ids, key, NULL, &found))
        return GPOINTER_TO_UINT(found);
    Uplink uplink = { .level = level, .value = value };
    uplink.in = channel_new(cluster, cluster->scenario->uplinks[level].rate_bytes_s, LIMIT_UPLINK);
    uplink.out = channel_new(cluster, cluster->scenario->uplinks[level].rate_bytes_s, LIMIT_UPLINK);
    g_hash_table_insert(cluster->uplink_ids, g_steal_pointer(&key), GUINT_TO_POINTER(cluster->uplinks->len));
    g_array_append_val(cluster->uplinks, uplink);
    return cluster->uplinks->len - 1;
}

void channels_choose_uplinks(Cluster *cluster, NodeId id)
{
    Node *node = cluster_node_mut(cluster, id);
    for (uint32_t level = 0; level < cluster->scenario->uplink_count; level++) {
        const char *label = cluster->scenario->uplinks[level].label;
        const char *value = node_value(node, label);
        node->uplinks[level] = value ? uplink_for(cluster, level, value) : ID_NONE;
    }
}

size_t channels_between(Cluster *cluster, NodeId from, NodeId to, Channel **crossed)
{
    size_t count = 0;
    for (size_t level = 0; level < cluster->scenario->uplink_count; level++) {
        UplinkId out = cluster_node(cluster, from)->uplinks[level];
        UplinkId in = cluster_node(cluster, to)->uplinks[level];
        if (out != in && out != ID_NONE)
            crossed[count++] = &cluster_uplink_mut(cluster, out)->out;
        if (out != in && in != ID_NONE)
            crossed[count++] = &cluster_uplink_mut(cluster, in)->in;
    }
    return count;
}

void channels_touch(Cluster *cluster, NodeId id)
{
    Node *node = cluster_node_mut(cluster, id);
    if (!node->dirty)
        ids_add_reserved(cluster->dirty_nodes, id);
    node->dirty = true;
}

static void offer_spare(Cluster *cluster, const Channel *channel, bool works, const char *name, const char *owner)
{
    if (channel->client_bytes_s > channel->speed_bytes_s && log_first_caveat(cluster, CAVEAT_OVERLOAD))
        log_add(cluster, LOG_FINDING,
                "At %s, client load of %s/s exceeds the %s of %s (%s/s). It is not slowed down, and copying keeps "
                "%g%% of that speed.",
                units_time(sim_seconds(cluster_now(cluster))).text, units_bytes(channel->client_bytes_s).text, name,
                owner, units_bytes(channel->speed_bytes_s).text, 100 * LEAST_COPYING_SHARE);
    double spare = fmax(channel->speed_bytes_s - channel->client_bytes_s, channel->speed_bytes_s * LEAST_COPYING_SHARE);
    bandwidth_set_capacity(cluster->bandwidth, channel->link, works ? spare : 0);
}

/* Writes that cross two uplinks are turned away once, so only the worst level and direction counts. */
static double uplinks_excess_bytes_s(const Cluster *cluster)
{
    double excess[SCENARIO_MAX_UPLINKS][2] = { 0 }, worst = 0;
    for (UplinkId id = 0; id < cluster->uplinks->len; id++) {
        const Uplink *uplink = cluster_uplink(cluster, id);
        const Channel *ways[] = { &uplink->in, &uplink->out };
        for (size_t way = 0; way < G_N_ELEMENTS(ways); way++) {
            excess[uplink->level][way] += MAX(0, ways[way]->client_bytes_s - ways[way]->speed_bytes_s);
            worst = MAX(worst, excess[uplink->level][way]);
        }
    }
    return worst;
}

void channels_touch_all(Cluster *cluster)
{
    for (NodeId id = 0; id < cluster->nodes->len; id++)
        channels_touch(cluster, id);
}

void channels_flush(Cluster *cluster)
{
    static const char *const names[NODE_CHANNELS] = { "disk read speed", "disk write speed", "NIC", "NIC" };
    for (uint32_t i = 0; i < cluster->dirty_nodes->len; i++) {
        const Node *node = cluster_node(cluster, ids_at(cluster->dirty_nodes, i));
        for (int channel = 0; channel < NODE_CHANNELS; channel++)
            offer_spare(cluster, &node->channels[channel], node->state == NODE_UP, names[channel], node->name);
    }
    for (UplinkId id = 0; cluster->uplinks_dirty && id < cluster->uplinks->len; id++) {
        const Uplink *uplink = cluster_uplink(cluster, id);
        offer_spare(cluster, &uplink->in, true, "uplink", uplink->value);
        offer_spare(cluster, &uplink->out, true, "uplink", uplink->value);
    }
    if (cluster->uplinks_dirty)
        cluster->uplink_excess_bytes_s = uplinks_excess_bytes_s(cluster);
    cluster->uplinks_dirty = false;
    bandwidth_solve(cluster->bandwidth, cluster_now(cluster));
}
