#include "models/pd/advice/advisor.h"

#include "models/pd/core/region.h"
#include "models/pd/filter/safeguard.h"

#define FASTER .symptoms = SYMPTOM_SLOW | SYMPTOM_FULL, .is_temporary = true

static const char *const own_limits[] = { STORE_LIMIT_KEY, REMOVE_LIMIT_KEY, NULL };

static const Knob knobs[] = {
    { STORE_LIMIT_KEY, FASTER, .steps = { 15, 30, 45, 60, 90, 120, 200 }, .if_unset = 15, .own_keys = own_limits },
    { SNAPSHOT_RATE_KEY, FASTER, .steps = { 100, 150, 200, 300, 400, 600 } },
    { "schedule.replica-schedule-limit", FASTER, .steps = { 16, 64, 128, 256, 512 } },
    { "schedule.max-pending-peer-count", FASTER, .steps = { 64, 128, 256, 512 } },
    { "schedule.region-schedule-limit",
      SYMPTOM_SLOW,
      { 64, 512, 2048 },
      "few moves may run at once",
      .is_temporary = true },
    { "schedule.max-snapshot-count",
      SYMPTOM_SLOW,
      { 16, 64 },
      "a store with more snapshots is passed over",
      .is_temporary = true },
    { "schedule.max-store-down-time",
      SYMPTOM_SLOW,
      { 30, 20, 15, 10 },
      "no peer is replaced until it is over",
      .lowers = true,
      .risk = "A restart that takes longer than the new down time sets off a rebuild of the store's peers." },
    { "schedule.max-store-down-time",
      SYMPTOM_CHURN,
      { 30, 45, 60, 120 },
      "a store that is back in time keeps its peers",
      .is_temporary = true,
      .risk =
          "While the longer down time is set, the peers of a store that is lost for good stay missing for longer." },
    { STORE_LIMIT_KEY,
      SYMPTOM_STRAIN,
      { 120, 60, 30, 15, 8, 4 },
      "copying takes the clients' bandwidth",
      .lowers = true,
      .is_temporary = true,
      .if_unset = 15 },
    { SNAPSHOT_RATE_KEY,
      SYMPTOM_STRAIN,
      { 200, 100, 50, 25 },
      "copying takes the clients' bandwidth",
      .lowers = true,
      .is_temporary = true },
    { "schedule.tolerant-size-ratio",
      SYMPTOM_CHURN,
      { 5, 10, 20, 50, 100 },
      .why = "the balancers then let small differences be",
      .is_concession = true },
    { "schedule.tolerant-size-ratio",
      SYMPTOM_UNEVEN,
      { 20, 5, 2.5 },
      "the balancers let large differences be",
      .lowers = true },
};

/* Settings that stop all work of one kind, and are often left so after maintenance. */
static void propose_switches(const PdSettings *settings, Consultation *consultation)
{
    const struct {
        bool is_off;
        const char *key, *value;
    } switches[] = {
        { settings->halted, HALT_KEY, "false" },
        { settings->replica_limit == 0, "schedule.replica-schedule-limit", "64" },
        { settings->region_limit == 0, "schedule.region-schedule-limit", "2048" },
        { settings->leader_limit == 0, "schedule.leader-schedule-limit", "4" },
        { settings->hot_limit == 0, "schedule.hot-region-schedule-limit", "4" },
        { !settings->make_up, "schedule.enable-make-up-replica", "true" },
        { !settings->remove_down, "schedule.enable-remove-down-replica", "true" },
        { !settings->replace_offline, "schedule.enable-replace-offline-replica", "true" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (switches[i].is_off)
            consultation_propose(
                consultation,
                (Proposal){ switches[i].key, { switches[i].value }, .why = "it has switched that work off" });
}

static double disk_share(const Cluster *cluster, NodeId node)
{
    return disk_used(cluster, node) / cluster_node(cluster, node)->spec->disk_capacity_bytes;
}

static void propose_weight(const PdCluster *pd, NodeId store, Consultation *consultation)
{
    static const double factors[] = { 0.9, 0.8, 0.7, 0.6, 0.5, 0.3, 0.1 };
    Proposal proposal = { REGION_WEIGHT_KEY, .why = "the store then gets fewer regions",
                          .node = cluster_node(pd->cluster, store) };
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++)
        proposal.values[i] = arena_text(
            consultation->arena, units_number("%.2g", factors[i] * store_at(pd, store)->settings.region_weight).text);
    consultation_propose(consultation, proposal);
}

/* A score sees sizes before compression, so the fullest store need not have the highest. */
static void propose_weights(const PdCluster *pd, Consultation *consultation)
{
    NodeId fullest = ID_NONE;
    for (NodeId store = 0; store < pd->stores->len; store++) {
        if (store_at(pd, store)->flags & (STORE_ABSENT | STORE_OFFLINE) || !node_is_up(pd->cluster, store))
            continue;
        if (g_ptr_array_find_with_equal_func(consultation->named_nodes, store_name(pd, store), g_str_equal, NULL))
            propose_weight(pd, store, consultation);
        else if (fullest == ID_NONE || disk_share(pd->cluster, store) > disk_share(pd->cluster, fullest))
            fullest = store;
    }
    if (fullest != ID_NONE && consultation->named_nodes->len == 0)
        propose_weight(pd, fullest, consultation);
}

static void propose_settings(void *policy, Consultation *consultation)
{
    const PdCluster *pd = policy;
    propose_switches(&pd->settings, consultation);
    if (consultation->symptoms & SYMPTOM_UNEVEN_DISKS)
        propose_weights(pd, consultation);
    consultation_turn_knobs(consultation, knobs, G_N_ELEMENTS(knobs), &pd->settings);
}

/* PD checks none of this of a manual move. Its checkers would undo one that breaks a rule. */
static bool may_move(void *policy, ShardId region, NodeId from, NodeId to)
{
    const PdCluster *pd = policy;
    unsigned unfit = STORE_ABSENT | STORE_DOWN | STORE_OFFLINE | STORE_DISCONNECTED | STORE_UNHEALTHY |
                     STORE_LOW_ON_SPACE | STORE_RESERVED | STORE_FOR_HOT_REGIONS;
    if (store_at(pd, to)->flags & unfit || region_at(pd, region)->op != ID_NONE || !region_peer_on(pd, region, from) ||
        region_peer_on(pd, region, to))
        return false;
    Fit fit;
    Safeguard guard;
    fit_region(pd, region, &fit);
    safeguard_start(&fit, from, &guard);
    return safeguard_allows(&guard, to);
}

const Advisor pd_advisor = { propose_settings, may_move, NULL };
