#include "models/elasticsearch/advice/proposals.h"

#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/master/allocator.h"

#define DELAY_KEY "index.unassigned.node_left.delayed_timeout"
#define FASTER .symptoms = SYMPTOM_SLOW | SYMPTOM_FULL, .is_temporary = true
#define WANTS_MOVES (SYMPTOM_UNEVEN | SYMPTOM_FULL)

enum { MOST_INDICES_NAMED = 16 };

static const Knob cluster_knobs[] = {
    { RECOVERY_RATE_KEY, FASTER, .steps = { 60, 80, 120, 160, 250, 400, 600, 1000 } },
    { ALLOCATION "node_concurrent_recoveries", FASTER, .steps = { 2, 4, 6, 8, 12, 16 } },
    { ALLOCATION "node_concurrent_incoming_recoveries", FASTER, .steps = { 2, 4, 6, 8, 12, 16 } },
    { ALLOCATION "node_concurrent_outgoing_recoveries", FASTER, .steps = { 2, 4, 6, 8, 12, 16 } },
    { ALLOCATION "node_initial_primaries_recoveries", FASTER, .steps = { 4, 8, 16 } },
    { ALLOCATION "node_initial_replicas_recoveries", FASTER, .steps = { 4, 8, 16 } },
    { ALLOCATION "cluster_concurrent_rebalance", FASTER, .steps = { 2, 4, 6, 8, 12, 16, 32 } },
    { ALLOCATION "cluster_concurrent_recoveries", FASTER, .steps = { 4, 8, 16, 32, 64 } },
    { RECOVERY_RATE_KEY,
      SYMPTOM_STRAIN,
      { 250, 160, 120, 80, 60, 40, 20, 10 },
      "copying takes the clients' bandwidth",
      .lowers = true,
      .is_temporary = true },
    { ALLOCATION "node_concurrent_recoveries",
      SYMPTOM_STRAIN,
      { 8, 4, 2, 1 },
      "many copies run at once",
      .lowers = true,
      .is_temporary = true },
    { ALLOCATION "cluster_concurrent_rebalance",
      SYMPTOM_CHURN,
      { 2 },
      "with more, the balancer starts moves that it later undoes",
      .lowers = true },
    { ALLOCATION "balance.threshold",
      SYMPTOM_CHURN,
      { 2, 3, 5, 10 },
      .why = "the balancer then lets small differences be",
      .is_concession = true },
    { ALLOCATION "balance.threshold",
      WANTS_MOVES,
      { 5, 3, 2, 1 },
      "the balancer lets large differences be",
      .lowers = true },
    { ALLOCATION "balance.disk_usage",
      SYMPTOM_UNEVEN_DISKS | SYMPTOM_FULL,
      { 2e-11, 5e-11, 1e-10, 2e-10, 1e-9 },
      .why = "bytes then count for more in a node's weight" },
};

static const Knob index_knobs[] = {
    { DELAY_KEY,
      SYMPTOM_SLOW,
      { 10, 5, 1 },
      "no copy is rebuilt until it is over",
      .lowers = true,
      .if_unset = 1,
      .risk = "A restart that takes longer than the new delay sets off a rebuild of the node's copies." },
    { DELAY_KEY,
      SYMPTOM_CHURN | SYMPTOM_SLOW,
      { 5, 10, 20, 30, 60 },
      "a node that is back in time keeps its copies",
      .is_temporary = true,
      .if_unset = 1,
      .risk = "While the longer delay is set, the copies of a node that is lost for good stay missing for longer." },
};

/* Settings that stop all work of one kind, and are often left so after maintenance. */
static void propose_switches(const RoutingAllocation *allocation, Consultation *consultation)
{
    const ClusterSettings *settings = &allocation->settings;
    bool wants_moves = consultation->symptoms & WANTS_MOVES;
    const struct {
        bool is_off;
        const char *key, *value, *why;
    } switches[] = {
        { settings->allocation_enable != ALLOCATE_ALL, ALLOCATION "enable", "all", "allocation is switched off" },
        { settings->node_recoveries == 0, ALLOCATION "node_concurrent_recoveries", "2", "0 lets no copy start" },
        { settings->incoming_recoveries == 0, ALLOCATION "node_concurrent_incoming_recoveries", "2",
          "0 lets no copy start" },
        { settings->outgoing_recoveries == 0, ALLOCATION "node_concurrent_outgoing_recoveries", "2",
          "0 lets no copy start" },
        { settings->concurrent_relocations == 0, ALLOCATION "cluster_concurrent_recoveries", "-1",
          "0 lets no copy move" },
        { wants_moves && settings->rebalance_enable != REBALANCE_ALL, "cluster.routing.rebalance.enable", "all",
          "rebalancing is switched off" },
        { wants_moves && settings->concurrent_rebalance == 0, ALLOCATION "cluster_concurrent_rebalance", "2",
          "0 switches rebalancing off" },
        { wants_moves && settings->allow_rebalance == WHEN_ALL_ACTIVE && allocation->inactive > 0,
          ALLOCATION "allow_rebalance", "indices_primaries_active", "a missing replica holds all rebalancing up" },
        { consultation->symptoms & (SYMPTOM_UNEVEN_LEADERS | SYMPTOM_UNEVEN_LOAD) &&
              allocation->profile->is_opensearch && !settings->prefer_primary,
          ALLOCATION "balance.prefer_primary", "true", "the balancer then spreads primaries too" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (switches[i].is_off)
            consultation_propose(consultation,
                                 (Proposal){ switches[i].key, { switches[i].value }, .why = switches[i].why });
}

/* Steps up from a cap on copies, by half each time. */
static void propose_higher_cap(Consultation *consultation, const char *key, int cap, const DataSet *data)
{
    Proposal proposal = { key, .why = "it leaves a copy no place", .data = data };
    for (size_t i = 0; cap > 0 && cap < INT32_MAX / 2 && i < MOST_PROPOSED_VALUES; i++) {
        cap += i < 2 ? 1 : MAX(1, cap / 2);
        proposal.values[i] = arena_printf(consultation->arena, "%d", cap);
    }
    consultation_propose(consultation, proposal);
}

static void propose_for_stuck_index(const RoutingAllocation *allocation, const ShardRouting *copy,
                                    Consultation *consultation)
{
    const IndexSettings *settings = &index_at(allocation, copy->index)->settings;
    const DataSet *data = cluster_data(allocation->cluster, copy->index);
    propose_higher_cap(consultation, INDEX_ALLOCATION "total_shards_per_node", settings->shards_per_node, data);
    if (settings->allocation_enable != SETTING_UNSET && settings->allocation_enable != ALLOCATE_ALL)
        consultation_propose(consultation, (Proposal){ INDEX_ALLOCATION "enable",
                                                       { "all" },
                                                       "allocation is switched off for the index",
                                                       .data = data });
    if (copy->failures > 0 && (int64_t)copy->failures >= settings->max_retries)
        consultation_propose(consultation, (Proposal){ "index.allocation.max_retries",
                                                       { arena_printf(consultation->arena, "%u", copy->failures + 5) },
                                                       "a copy has used up its tries",
                                                       .is_temporary = true,
                                                       .data = data });
    /* What a shrink leaves behind. Filters by label say where data belongs, so they stay. */
    if (copy->state == UNASSIGNED && family_value(settings->filters.require, "_name"))
        consultation_propose(consultation, (Proposal){ INDEX_ALLOCATION "require._name",
                                                       { "null" },
                                                       "it ties all copies to the nodes that it names",
                                                       .data = data });
}

static void propose_for_stuck(const RoutingAllocation *allocation, Consultation *consultation)
{
    g_autofree bool *seen = g_new0(bool, allocation->indices->len);
    uint32_t indices = 0;
    for (RoutingId id = 0; id < allocation->routings->len && indices < MOST_INDICES_NAMED; id++) {
        const ShardRouting *copy = routing_at(allocation, id);
        bool is_stuck =
            copy->state == UNASSIGNED || (copy->state == STARTED && deciders_can_remain(allocation, copy, NULL) == NO);
        if (!is_stuck || seen[copy->index])
            continue;
        seen[copy->index] = true;
        guint before = consultation->proposals->len;
        propose_for_stuck_index(allocation, copy, consultation);
        indices += consultation->proposals->len > before;
    }
    propose_higher_cap(consultation, ALLOCATION "total_shards_per_node", allocation->settings.shards_per_node, NULL);
}

/* A cap spreads an index that takes load. It leaves room for the copies of one lost node. */
static void propose_spreading(const RoutingAllocation *allocation, Consultation *consultation)
{
    const Cluster *cluster = allocation->cluster;
    g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
    for (DataId id = 0; id < cluster->data->len && g_hash_table_size(entries) < MOST_INDICES_NAMED; id++) {
        const DataSet *data = cluster_data(cluster, id);
        const IndexMetadata *index = index_at(allocation, id);
        if (data->deleted || load_equals(cluster_shard(cluster, index->first_shard)->offered, (Load){ 0 }))
            continue;
        int most = 0;
        uint32_t admitted = 0;
        for (NodeId node = 0; node < allocation->routing_nodes->len; node++) {
            most = MAX(most, (int)index_counts(allocation, id)->routed[node]);
            admitted += routing_node_at(allocation, node)->present && filter_admits(allocation, id, node);
        }
        int cap = admitted > 1 ? (int)((index->shards * index->copies + admitted - 2) / (admitted - 1)) : most;
        if (cap < most && g_hash_table_add(entries, (void *)data->spec))
            consultation_propose(
                consultation,
                (Proposal){ INDEX_ALLOCATION "total_shards_per_node",
                            { arena_printf(consultation->arena, "%d", cap) },
                            arena_printf(consultation->arena, "one node has %d of its busy copies", most),
                            .data = data,
                            .with_siblings = true,
                            .risk = "A cap on copies per node is a hard limit. This one has slots for the copies of "
                                    "one lost node, but they may still find no place, and more losses can strand more. "
                                    "Check remedy.yaml with shardsim audit." });
    }
}

static bool has_outages(const Scenario *scenario)
{
    for (size_t i = 0; i < scenario->event_count; i++) {
        EventKind kind = scenario->events[i].kind;
        if (kind == EVENT_FAIL || kind == EVENT_PARTITION || kind == EVENT_ROLLING_RESTART)
            return true;
    }
    return scenario->fault_count + scenario->recorded_fault_count > 0;
}

void allocator_propose_settings(void *policy, Consultation *consultation)
{
    RoutingAllocation *allocation = allocation_of(policy);
    node_attributes_refresh(allocation);
    propose_switches(allocation, consultation);
    if (consultation->symptoms & SYMPTOM_STUCK)
        propose_for_stuck(allocation, consultation);
    if (consultation->symptoms & SYMPTOM_UNEVEN_LOAD)
        propose_spreading(allocation, consultation);
    consultation_turn_knobs(consultation, cluster_knobs, G_N_ELEMENTS(cluster_knobs), &allocation->settings);
    if (allocation->index_order->len > 0 && has_outages(allocation->cluster->scenario))
        consultation_turn_knobs(consultation, index_knobs, G_N_ELEMENTS(index_knobs),
                                &index_at(allocation, ids_at(allocation->index_order, 0))->settings);
}
