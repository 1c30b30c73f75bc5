/* The degrade event of events.h. Where several overlap, the slowest holds. */
#include "models/cluster/events/events.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/channels.h"
#include "models/cluster/state/log.h"
#include "sim/util/ids.h"

static double slowed(double healthy_bytes_s, Slowdown slowdown)
{
    return slowdown.is_share ? healthy_bytes_s * slowdown.value : slowdown.value;
}

static Slowdown channel_slowdown(const EventSpec *spec, int channel)
{
    const Slowdown slowdowns[NODE_CHANNELS] = { spec->degrade.disk_read, spec->degrade.disk_write, spec->degrade.nic,
                                                spec->degrade.nic };
    return slowdowns[channel];
}

static bool on_uplinks(const Occurrence *occurrence)
{
    return occurrence->spec->degrade.uplinks.key != NULL;
}

/* `channel` is one of a node's, or NODE_CHANNELS for an uplink. */
static double speed_now(const Events *events, uint32_t target, int channel, double healthy_bytes_s)
{
    double speed = healthy_bytes_s;
    for (uint32_t i = 0; i < events->slowdowns->len; i++) {
        const Occurrence *occurrence = g_ptr_array_index(events->slowdowns, i);
        const EventSpec *spec = occurrence->spec;
        if (on_uplinks(occurrence) == (channel == NODE_CHANNELS) && ids_contain(occurrence->targets, target))
            speed = fmin(speed, slowed(healthy_bytes_s, on_uplinks(occurrence) ? spec->degrade.uplink
                                                                               : channel_slowdown(spec, channel)));
    }
    return speed;
}

static void set_speeds(Events *events, const Occurrence *occurrence)
{
    Cluster *cluster = events->cluster;
    for (uint32_t i = 0; i < occurrence->targets->len; i++) {
        uint32_t id = ids_at(occurrence->targets, i);
        if (on_uplinks(occurrence)) {
            Uplink *uplink = cluster_uplink_mut(cluster, id);
            uplink->in.speed_bytes_s = uplink->out.speed_bytes_s =
                speed_now(events, id, NODE_CHANNELS, cluster->scenario->uplinks[uplink->level].rate_bytes_s);
            cluster->uplinks_dirty = true;
            continue;
        }
        Node *node = cluster_node_mut(cluster, id);
        for (int channel = 0; channel < NODE_CHANNELS; channel++)
            node->channels[channel].speed_bytes_s =
                speed_now(events, id, channel, channel_healthy_speed(node->spec, channel));
        channels_touch(cluster, id);
        if (cluster->policy_type->node_changed)
            cluster->policy_type->node_changed(cluster->policy, id);
    }
}

static void choose_uplinks(Cluster *cluster, Occurrence *occurrence)
{
    const LabelSpec *label = &occurrence->spec->degrade.uplinks;
    for (UplinkId id = 0; id < cluster->uplinks->len; id++) {
        const Uplink *uplink = cluster_uplink(cluster, id);
        if (g_str_equal(cluster->scenario->uplinks[uplink->level].label, label->key) &&
            (label->values.count == 0 || name_patterns_match(label->values, uplink->value, uplink->value)))
            ids_add(occurrence->targets, id);
    }
    log_add(cluster, LOG_EVENT, "degrade: %u %s uplink%s", occurrence->targets->len, label->key,
            occurrence->targets->len == 1 ? "" : "s");
}

void event_degrade(Events *events, Occurrence *occurrence)
{
    if (on_uplinks(occurrence))
        choose_uplinks(events->cluster, occurrence);
    g_ptr_array_add(events->slowdowns, occurrence);
    set_speeds(events, occurrence);
}

void event_degrade_end(Events *events, Occurrence *occurrence)
{
    g_ptr_array_remove(events->slowdowns, occurrence);
    set_speeds(events, occurrence);
}
