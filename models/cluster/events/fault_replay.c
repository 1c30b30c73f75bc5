#include "models/cluster/events/fault_replay.h"

#include "models/cluster/observers.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/node.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

struct FaultReplay {
    Cluster *cluster;
    GPtrArray *taken; /* for each fault so far, its nodes */
    SimTime last_repair_ns;
    Timer next;
};

static const RecordedFault *fault_at(const FaultReplay *replay, uint32_t index)
{
    return &replay->cluster->scenario->recorded_faults[index];
}

static Outage outage_of(const RecordedFault *fault)
{
    return (Outage){ .crash = true, .wipe = fault->wipe, .for_good = fault->for_ns == SIM_NEVER };
}

static GArray *find_nodes(const Cluster *cluster, const RecordedFault *fault)
{
    GArray *nodes = ids_new();
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        const Node *node = cluster_node(cluster, id);
        if (node->state != NODE_REMOVED &&
            g_strcmp0(fault->per ? node_value(node, fault->per) : node->name, fault->value) == 0)
            ids_add(nodes, id);
    }
    return nodes;
}

static void repair(void *context, uint32_t index)
{
    FaultReplay *replay = context;
    CLUSTER_NOTIFY(spell_began, replay->cluster);
    nodes_end_outage(replay->cluster, replay->taken->pdata[index], outage_of(fault_at(replay, index)));
}

static void fail(void *context, uint32_t index);

static void await_fault(FaultReplay *replay, uint32_t index)
{
    if (index < replay->cluster->scenario->recorded_fault_count)
        replay->next = queue_schedule(replay->cluster->queue, fault_at(replay, index)->at_ns, fail, replay, index);
}

static void fail(void *context, uint32_t index)
{
    FaultReplay *replay = context;
    Cluster *cluster = replay->cluster;
    const RecordedFault *fault = fault_at(replay, index);
    GArray *nodes = find_nodes(cluster, fault);
    g_ptr_array_add(replay->taken, nodes);
    /* The repair is queued first, so that it comes before a fault at the same instant. */
    if (nodes->len > 0 && fault->for_ns != SIM_NEVER) {
        SimTime repair_ns = sim_after(cluster_now(cluster), fault->for_ns);
        replay->last_repair_ns = MAX(replay->last_repair_ns, repair_ns);
        queue_schedule(cluster->queue, repair_ns, repair, replay, index);
    }
    await_fault(replay, index + 1);
    g_autofree char *subject =
        g_strjoin(" ", fault->per ? fault->per : fault->value, fault->per ? fault->value : NULL, NULL);
    if (nodes->len == 0) {
        log_add(cluster, LOG_REFUSAL, "%s cannot take %s, which is not in the cluster then", fault->name, subject);
        return;
    }
    cluster->record->totals.faults++;
    CLUSTER_NOTIFY(event_began, cluster);
    log_add(cluster, LOG_EVENT, "%s: %s, for %s", fault->name, subject,
            fault->for_ns == SIM_NEVER ? "good" : units_time(sim_seconds(fault->for_ns)).text);
    nodes_begin_outage(cluster, nodes, outage_of(fault));
}

FaultReplay *fault_replay_new(Cluster *cluster)
{
    FaultReplay *replay = g_new(FaultReplay, 1);
    *replay =
        (FaultReplay){ .cluster = cluster, .taken = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref) };
    await_fault(replay, 0);
    return replay;
}

void fault_replay_free(FaultReplay *replay)
{
    g_ptr_array_unref(replay->taken);
    g_free(replay);
}

SimTime fault_replay_last_repair_ns(const FaultReplay *replay)
{
    return replay->last_repair_ns;
}

void fault_replay_stop(FaultReplay *replay)
{
    queue_cancel(replay->cluster->queue, &replay->next);
}
