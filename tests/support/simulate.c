#include "tests/support/simulate.h"

#include <criterion/criterion.h>

#include "analysis/metrics/metrics.h"
#include "models/pd/system.h"
#include "models/systems.h"
#include "tests/support/invariants.h"
#include "tests/support/pd_invariants.h"

Scenario *scenario_from(const char *yaml, const char *const *overrides)
{
    g_autoptr(GError) error = NULL;
    Scenario *scenario =
        scenario_parse(yaml, strlen(yaml), "test.yaml", &(ScenarioOptions){ systems, overrides }, &error);
    cr_assert_not_null(scenario, "%s", error->message);
    return scenario;
}

static void check_cluster(const Cluster *cluster, void *context)
{
    char **first_fault = context;
    if (*first_fault)
        return;
    g_autofree char *fault = cluster_fault(cluster);
    if (!fault && cluster->scenario->system == &pd_system)
        fault = pd_fault(cluster->policy);
    if (fault)
        *first_fault = g_strdup_printf("at %.9f s, %s", sim_seconds(cluster_now(cluster)), fault);
}

Record *simulate_checked(const Scenario *scenario, uint64_t seed, char **fault)
{
    g_autoptr(GError) error = NULL;
    *fault = NULL;
    RunOptions options = { .seed = seed, .keep_history = true, .observe = check_cluster, .context = (void *)fault };
    Record *record = run_scenario(scenario, &options, &error);
    if (!*fault)
        *fault = record ? record_fault(record) : g_strdup(error->message);
    return record;
}

Record *simulate_scenario(const Scenario *scenario, uint64_t seed)
{
    g_autofree char *fault = NULL;
    Record *record = simulate_checked(scenario, seed, &fault);
    cr_assert_null(fault, "seed %" G_GUINT64_FORMAT ": %s", seed, fault);
    return record;
}

Record *simulate_seed(const char *yaml, uint64_t seed)
{
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    return simulate_scenario(scenario, seed);
}

Record *simulate(const char *yaml)
{
    return simulate_seed(yaml, 1);
}

uint32_t node_number(const Record *record, const char *name)
{
    uint32_t node = 0;
    while (node < record->nodes->len && !g_str_equal(g_array_index(record->nodes, RecordNode, node).name, name))
        node++;
    cr_assert_lt(node, record->nodes->len, "no node is named %s", name);
    return node;
}

const NodeSample *final_node(const Record *record, const char *name)
{
    return &g_array_index(record->samples, Sample, record->samples->len - 1).nodes[node_number(record, name)];
}

bool holds_copy(const Record *record, const char *data, uint32_t shard, const char *node)
{
    uint32_t number = node_number(record, node);
    for (uint32_t i = 0; i < record->placement->len; i++) {
        const RecordCopy *copy = &g_array_index(record->placement, RecordCopy, i);
        if (copy->shard == shard && copy->node == number && g_str_equal(record->data_names->pdata[copy->data], data))
            return true;
    }
    return false;
}

const RecordMove *nth_move(const Record *record, MoveKind kind, uint32_t nth)
{
    for (uint32_t i = 0; i < record->moves->len; i++)
        if (g_array_index(record->moves, RecordMove, i).kind == kind && nth-- == 0)
            return &g_array_index(record->moves, RecordMove, i);
    return NULL;
}

const LogEntry *find_mark(const Record *record, LogEntryKind kind, const char *part)
{
    for (uint32_t i = 0; i < record->log->len; i++) {
        const LogEntry *mark = &g_array_index(record->log, LogEntry, i);
        if (mark->kind == kind && strstr(mark->text, part))
            return mark;
    }
    return NULL;
}

const char *bottleneck(const Record *record)
{
    const Tally *largest = tally_largest(record->limits);
    return largest ? largest->name : "";
}
