#include "models/cluster/events/faults.h"

#include "models/cluster/observers.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/node.h"
#include "sim/kernel/random.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

/* What fails as one. */
typedef struct {
    const FaultSpec *spec;
    NodeId node;       /* without `per` */
    const char *value; /* of that label, or the node's name */
    Random *random;
    GArray *down; /* the nodes that its last fault took */
    SimTime up_since_ns;
    Timer timer; /* of its next fault */
} Unit;

struct Faults {
    GArray *units;
    GHashTable *streams; /* the names of the units' streams */
    uint32_t repairs;
    uint64_t changes;
    SimTime last_repair_ns;
    bool stopped;
    RepairChooser *choose_repair; /* or NULL */
    void *chooser_context;
};

static void clear_unit(void *item)
{
    random_free(((Unit *)item)->random);
    g_array_unref(((Unit *)item)->down);
}

Faults *faults_new(void)
{
    Faults *faults = g_new0(Faults, 1);
    faults->units = g_array_new(FALSE, FALSE, sizeof(Unit));
    g_array_set_clear_func(faults->units, clear_unit);
    faults->streams = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return faults;
}

void faults_free(Faults *faults)
{
    g_array_unref(faults->units);
    g_hash_table_unref(faults->streams);
    g_free(faults);
}

bool faults_have_timers(const Cluster *cluster)
{
    return cluster->faults->repairs > 0;
}

SimTime faults_last_repair_ns(const Cluster *cluster)
{
    return cluster->faults->last_repair_ns;
}

void faults_stop(Cluster *cluster)
{
    cluster->faults->stopped = true;
}

/* NULL if such faults spare the node. */
static const char *unit_value(const FaultSpec *spec, const Node *node)
{
    bool chosen = node_is_chosen(node, &spec->nodes) && (node->spec->holds_data || spec->nodes.names.count > 0);
    return !chosen ? NULL : spec->per ? node_value(node, spec->per) : node->name;
}

/* The first of its nodes from that id on, or ID_NONE. */
static NodeId next_member(const Cluster *cluster, const Unit *unit, NodeId from)
{
    const FaultSpec *spec = unit->spec;
    NodeId end = spec->per ? cluster->nodes->len : unit->node + 1;
    for (NodeId id = spec->per ? from : MAX(from, unit->node); id < end; id++)
        if (g_strcmp0(unit_value(spec, cluster_node(cluster, id)), unit->value) == 0)
            return id;
    return ID_NONE;
}

static Outage outage_of(const Unit *unit)
{
    return (Outage){ .crash = true, .wipe = unit->spec->wipe };
}

static void fail(void *context, uint32_t index);

static void await_fault(Cluster *cluster, uint32_t index)
{
    Unit *unit = &g_array_index(cluster->faults->units, Unit, index);
    unit->up_since_ns = cluster_now(cluster);
    cluster->faults->changes++;
    unit->timer = queue_schedule(
        cluster->queue, sim_after_seconds(cluster_now(cluster), lifetime_draw_seconds(unit->spec->up, unit->random)),
        fail, cluster, index);
}

static void repair(void *context, uint32_t index)
{
    Cluster *cluster = context;
    Unit *unit = &g_array_index(cluster->faults->units, Unit, index);
    cluster->faults->repairs--;
    CLUSTER_NOTIFY(spell_began, cluster);
    nodes_end_outage(cluster, unit->down, outage_of(unit));
    await_fault(cluster, index);
}

static void fail(void *context, uint32_t index)
{
    Cluster *cluster = context;
    Unit *unit = &g_array_index(cluster->faults->units, Unit, index);
    const FaultSpec *spec = unit->spec;
    if (cluster->faults->stopped)
        return;
    unit->up_since_ns = SIM_NEVER;
    cluster->faults->changes++;
    g_array_set_size(unit->down, 0);
    for (NodeId id = next_member(cluster, unit, 0); id != ID_NONE; id = next_member(cluster, unit, id + 1))
        ids_add(unit->down, id);
    double seconds = lifetime_draw_seconds(spec->down, unit->random);
    if (cluster->faults->choose_repair)
        seconds = cluster->faults->choose_repair(cluster->faults->chooser_context,
                                                 (size_t)(spec - cluster->scenario->faults), seconds);
    cluster->faults->repairs++;
    SimTime repair_ns = sim_after_seconds(cluster_now(cluster), seconds);
    cluster->faults->last_repair_ns = MAX(cluster->faults->last_repair_ns, repair_ns);
    queue_schedule(cluster->queue, repair_ns, repair, cluster, index);
    if (unit->down->len == 0)
        return;
    cluster->record->totals.faults++;
    CLUSTER_NOTIFY(event_began, cluster);
    log_add(cluster, LOG_EVENT, "%s: %s%s%s, for %s", spec->name, spec->per ? spec->per : "", spec->per ? " " : "",
            unit->value, units_time(seconds).text);
    nodes_begin_outage(cluster, unit->down, outage_of(unit));
}

bool faults_are_random(const FaultSpec *spec)
{
    return spec->up.sigma > 0 || isfinite(spec->up.shape);
}

uint32_t *faults_map_units(const Cluster *cluster)
{
    size_t faults = cluster->scenario->fault_count;
    uint32_t *units = g_new(uint32_t, cluster->nodes->len * faults);
    for (size_t i = 0; i < cluster->nodes->len * faults; i++)
        units[i] = ID_NONE;
    for (uint32_t index = 0; index < cluster->faults->units->len; index++) {
        const Unit *unit = &g_array_index(cluster->faults->units, Unit, index);
        for (NodeId id = next_member(cluster, unit, 0); id != ID_NONE; id = next_member(cluster, unit, id + 1))
            units[id * faults + faults_unit(cluster, index).fault] = index;
    }
    return units;
}

void faults_choose_repairs(Cluster *cluster, RepairChooser *choose, void *context)
{
    cluster->faults->choose_repair = choose;
    cluster->faults->chooser_context = context;
}

uint32_t faults_count_units(const Cluster *cluster)
{
    return cluster->faults->units->len;
}

uint64_t faults_count_changes(const Cluster *cluster)
{
    return cluster->faults->changes;
}

FaultUnit faults_unit(const Cluster *cluster, uint32_t index)
{
    const Unit *unit = &g_array_index(cluster->faults->units, Unit, index);
    return (FaultUnit){ (size_t)(unit->spec - cluster->scenario->faults), unit->up_since_ns };
}

bool faults_unit_takes_any(const Cluster *cluster, uint32_t index, const bool *nodes)
{
    const Unit *unit = &g_array_index(cluster->faults->units, Unit, index);
    NodeId id = next_member(cluster, unit, 0);
    while (id != ID_NONE && !nodes[id])
        id = next_member(cluster, unit, id + 1);
    return id != ID_NONE;
}

void faults_strike(Cluster *cluster, uint32_t index)
{
    Unit *unit = &g_array_index(cluster->faults->units, Unit, index);
    if (unit->up_since_ns == SIM_NEVER)
        return;
    queue_cancel(cluster->queue, &unit->timer);
    fail(cluster, index);
}

static void enrol(Cluster *cluster, NodeId id)
{
    Faults *faults = cluster->faults;
    for (size_t i = 0; i < cluster->scenario->fault_count; i++) {
        const FaultSpec *spec = &cluster->scenario->faults[i];
        const char *value = unit_value(spec, cluster_node(cluster, id));
        char *stream = value ? g_strdup_printf("faults\n%s\n%s", spec->name, value) : NULL;
        if (!stream || !g_hash_table_add(faults->streams, stream))
            continue;
        Unit unit = { spec, id, value, random_new(cluster->seed, stream), .down = ids_new() };
        g_array_append_val(faults->units, unit);
        await_fault(cluster, faults->units->len - 1);
    }
}

const ClusterObserver faults_observer = {
    .node_labelled = enrol,
};
