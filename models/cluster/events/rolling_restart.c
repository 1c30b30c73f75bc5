/* The rolling_restart event of events.h. */
#include "models/cluster/events/events.h"
#include "models/cluster/observers.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/node.h"
#include "sim/util/ids.h"

static const Outage restart = { .crash = true };

static GArray *current_node(const Occurrence *occurrence)
{
    GArray *nodes = ids_new();
    ids_add(nodes, ids_at(occurrence->targets, occurrence->restarted));
    return nodes;
}

static void stop_node(Events *events, Occurrence *occurrence);

static void pause_is_over(void *context, uint32_t id)
{
    Events *events = context;
    events->timers--;
    stop_node(events, g_ptr_array_index(events->occurrences, id));
}

static void start_node(void *context, uint32_t id)
{
    Events *events = context;
    Occurrence *occurrence = g_ptr_array_index(events->occurrences, id);
    g_autoptr(GArray) node = current_node(occurrence);
    events->timers--;
    witness_tell(events->cluster, act_on(ACT_START, occurrence->spec, node));
    nodes_end_outage(events->cluster, node, restart);
    if (++occurrence->restarted == occurrence->targets->len) {
        g_ptr_array_remove(events->restarts, occurrence);
        occurrence_set_running(events, occurrence, false);
    } else if (occurrence->spec->rolling_restart.wait == START_AT) {
        occurrence_end_after(events, occurrence, occurrence->spec->rolling_restart.pause_ns, pause_is_over);
    } else {
        occurrence->waiting = true;
    }
}

static void take_down(Events *events, const Occurrence *occurrence)
{
    g_autoptr(GArray) node = current_node(occurrence);
    CLUSTER_NOTIFY(spell_began, events->cluster);
    log_add(events->cluster, LOG_NOTICE, "%s restarts", cluster_node(events->cluster, ids_at(node, 0))->name);
    nodes_begin_outage(events->cluster, node, restart);
    occurrence_end_after(events, occurrence, occurrence->spec->rolling_restart.down_ns, start_node);
}

static void shutdown_ends(void *context, uint32_t id)
{
    Events *events = context;
    events->timers--;
    take_down(events, g_ptr_array_index(events->occurrences, id));
}

static void stop_node(Events *events, Occurrence *occurrence)
{
    const Cluster *cluster = events->cluster;
    NodeId node = ids_at(occurrence->targets, occurrence->restarted);
    witness_tell(cluster, (Act){ ACT_STOP, occurrence->spec, &node, .count = 1 });
    SimTime grace_ns =
        cluster->policy_type->node_stopping ? cluster->policy_type->node_stopping(cluster->policy, node) : 0;
    occurrence->waiting = false;
    if (grace_ns > 0)
        occurrence_end_after(events, occurrence, grace_ns, shutdown_ends);
    else
        take_down(events, occurrence);
}

/* Each node goes with the first item of the list that names it. */
static void sort_as_listed(const Cluster *cluster, GArray *nodes, NamePatterns names)
{
    if (names.count < 2)
        return;
    g_autoptr(GArray) left = g_array_copy(nodes);
    g_array_set_size(nodes, 0);
    for (size_t item = 0; item < names.count; item++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < left->len; i++) {
            NodeId id = ids_at(left, i);
            const Node *node = cluster_node(cluster, id);
            if (name_patterns_match((NamePatterns){ &names.items[item], 1 }, node->name, node->spec->naming.name))
                ids_add(nodes, id);
            else
                g_array_index(left, NodeId, kept++) = id;
        }
        g_array_set_size(left, kept);
    }
}

void event_rolling_restart(Events *events, Occurrence *occurrence)
{
    sort_as_listed(events->cluster, occurrence->targets, occurrence->spec->nodes.names);
    g_ptr_array_add(events->restarts, occurrence);
    occurrence_set_running(events, occurrence, true);
    stop_node(events, occurrence);
}

bool event_rolling_restarts_go_on(Events *events, bool settled, bool recovered)
{
    for (uint32_t i = 0; i < events->restarts->len; i++) {
        Occurrence *occurrence = g_ptr_array_index(events->restarts, i);
        if (occurrence->waiting &&
            (occurrence->spec->rolling_restart.wait == START_AFTER_SETTLED ? settled : recovered)) {
            stop_node(events, occurrence);
            return true;
        }
    }
    return false;
}
