/* The events of events.h that act on nodes. */
#include "models/cluster/events/events.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/disk.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/node.h"
#include "sim/util/ids.h"

static Outage outage_of(const EventSpec *spec)
{
    bool crash = spec->kind == EVENT_FAIL;
    return (Outage){ .crash = crash, .wipe = crash && spec->fail.wipe, .for_good = spec->for_ns == SIM_NEVER };
}

static bool is_planned(const EventSpec *spec)
{
    return spec->kind == EVENT_FAIL && spec->fail.planned;
}

void event_fail(Events *events, Occurrence *occurrence)
{
    if (is_planned(occurrence->spec))
        occurrence_tell(events, occurrence, ACT_STOP);
    nodes_begin_outage(events->cluster, occurrence->targets, outage_of(occurrence->spec));
}

void event_fail_end(Events *events, Occurrence *occurrence)
{
    if (is_planned(occurrence->spec))
        occurrence_tell(events, occurrence, ACT_START);
    nodes_end_outage(events->cluster, occurrence->targets, outage_of(occurrence->spec));
}

void event_add_nodes(Events *events, Occurrence *occurrence)
{
    Cluster *cluster = events->cluster;
    const NodeSpec *spec = &occurrence->spec->add_nodes;
    if (spec->naming.count == 0)
        return;
    for (uint32_t i = 0; i < spec->naming.count; i++) {
        NodeId node = node_add(cluster, spec, occurrence->repeat * spec->naming.count + i);
        ids_add(occurrence->targets, node);
        cluster->policy_type->node_added(cluster->policy, node);
    }
    g_autofree char *names = occurrence_node_names(events, occurrence);
    log_add(cluster, LOG_EVENT, "add_nodes: %s", names);
    occurrence_tell(events, occurrence, ACT_ADD_NODES);
}

void event_drain(Events *events, Occurrence *occurrence)
{
    Cluster *cluster = events->cluster;
    g_autoptr(GArray) accepted = ids_new();
    for (uint32_t i = 0; i < occurrence->targets->len; i++) {
        NodeId node = ids_at(occurrence->targets, i);
        g_autoptr(GString) refusal = g_string_new(NULL);
        if (cluster->policy_type->drain(cluster->policy, node, occurrence->spec->drain.remove, refusal))
            ids_add(accepted, node);
        else
            occurrence_refuse(events, occurrence, refusal->str);
    }
    if (accepted->len > 0)
        witness_tell(cluster, act_on(ACT_DRAIN, occurrence->spec, accepted));
}

static double add_other_bytes(Cluster *cluster, NodeId node, double bytes)
{
    double added = disk_add_other_bytes(cluster, node, bytes);
    if (cluster->policy_type->node_changed)
        cluster->policy_type->node_changed(cluster->policy, node);
    return added;
}

void event_fill_disk(Events *events, Occurrence *occurrence)
{
    ShareOrBytes amount = occurrence->spec->fill_disk.amount;
    occurrence->amounts = g_array_new(FALSE, FALSE, sizeof(double));
    for (uint32_t i = 0; i < occurrence->targets->len; i++) {
        NodeId node = ids_at(occurrence->targets, i);
        double bytes =
            amount.value * (amount.is_share ? cluster_node(events->cluster, node)->spec->disk_capacity_bytes : 1);
        if (occurrence->spec->fill_disk.is_target)
            bytes -= disk_used(events->cluster, node);
        double added = add_other_bytes(events->cluster, node, bytes);
        g_array_append_val(occurrence->amounts, added);
    }
}

void event_fill_disk_end(Events *events, Occurrence *occurrence)
{
    for (uint32_t i = 0; i < occurrence->targets->len; i++)
        add_other_bytes(events->cluster, ids_at(occurrence->targets, i),
                        -g_array_index(occurrence->amounts, double, i));
}

void event_set_nodes(Events *events, Occurrence *occurrence)
{
    Cluster *cluster = events->cluster;
    const PolicyType *type = cluster->policy_type;
    SettingList values = occurrence->spec->set.node;
    if (!type->may_set_node || !type->may_set_node(values)) {
        occurrence_refuse(events, occurrence,
                          "of a running node's settings, only the weights and limits of PD's model can change");
        return;
    }
    occurrence_tell(events, occurrence, ACT_SET_NODES);
    for (uint32_t i = 0; i < occurrence->targets->len; i++) {
        node_set(cluster, ids_at(occurrence->targets, i), values);
        type->node_reconfigured(cluster->policy, ids_at(occurrence->targets, i));
    }
}

void event_relabel(Events *events, Occurrence *occurrence)
{
    occurrence_tell(events, occurrence, ACT_RELABEL);
    for (uint32_t i = 0; i < occurrence->targets->len; i++)
        node_relabel(events->cluster, ids_at(occurrence->targets, i), occurrence->spec->relabel, i);
}
