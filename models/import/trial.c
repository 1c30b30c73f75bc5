#include "models/import/trial.h"

#include "models/cluster/cluster.h"
#include "models/cluster/run.h"
#include "models/systems.h"
#include "sim/util/each.h"

typedef struct {
    double most_copies, most_copies_times_nodes; /* a trial of that size takes a few seconds */
    SimTime span_ns;
    const char *overrides[3];
} TrialPlan;

/* The allocator starts its moves at once. PD's hot scheduler waits five minutes, and its merges an hour. Splits by load
 * could make millions of regions. */
static const TrialPlan elastic_plan = { 2e5, 2e7, SIM_MILLISECOND, { NULL } }, pd_plan = {
    1e6, 1e9, 15 * SIM_MINUTE, { "schedule.split-merge-interval=1m", "split.qps-threshold=0", "split.byte-threshold=0" }
};

static void count_transfer(Unrest *unrest, MoveKind kind, const char *reason)
{
    static const struct {
        const char *prefix;
        UnrestKind kind;
    } askers[] = {
        { "rule-checker", UNREST_CHECKER },          { "replica-checker", UNREST_CHECKER },
        { "merge-checker", UNREST_MERGES },          { "balance-region", UNREST_BALANCE_REGION },
        { "balance-leader", UNREST_BALANCE_LEADER }, { "hot-region", UNREST_HOT_REGION },
    };
    unrest->counts[UNREST_MOVES] += kind == MOVE_RELOCATION;
    unrest->counts[UNREST_REBUILDS] += kind == MOVE_REBUILD;
    for (size_t i = 0; kind != MOVE_CANCELLED && i < G_N_ELEMENTS(askers); i++)
        unrest->counts[askers[i].kind] += g_str_has_prefix(reason, askers[i].prefix) ? 1 : 0;
}

static void count_unrest(Cluster *cluster, void *context)
{
    Unrest *unrest = context;
    const Record *record = cluster->record;
    EACH_ITEM (record->moves, const RecordMove, move)
        count_transfer(unrest, move->kind, move->reason);
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        const TransferPlan *plan = &cluster_transfer(cluster, id)->plan;
        if (plan->shard != ID_NONE && node_is_up(cluster, plan->to))
            count_transfer(unrest, plan->purpose == PURPOSE_MOVE ? MOVE_RELOCATION : MOVE_REBUILD, plan->reason);
    }
    unrest->counts[UNREST_MERGES] += record->totals.merges;
}

Unrest trial_run(ImportedCluster *imported, const char *override)
{
    const TrialPlan *plan = g_str_equal(imported->system, "pd") ? &pd_plan : &elastic_plan;
    double copies = imported_count_placed(imported).copies;
    if (copies > plan->most_copies || copies * imported->nodes->len > plan->most_copies_times_nodes)
        return (Unrest){ .ran = false };
    g_autofree char *yaml = imported_to_bare_yaml(imported, systems);
    const char *overrides[] = { override, plan->overrides[0], plan->overrides[1], plan->overrides[2], NULL };
    ScenarioOptions loading = { .systems = systems, .overrides = overrides + !override };
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_parse(yaml, strlen(yaml), "trial", &loading, &error);
    Unrest unrest = { .ran = true };
    RunOptions options = {
        .seed = 1, .keep_history = true, .inspect = count_unrest, .stop_ns = plan->span_ns, .context = &unrest
    };
    g_autoptr(Record) record = scenario ? run_scenario(scenario, &options, &error) : NULL;
    return record ? unrest : (Unrest){ .ran = false };
}
