/* Plug-ins that add to the built-in allocator. */
#include "models/elasticsearch/routing/routing_allocation.h"
#include "models/plugin/session.h"
#include "tests/plugin/harness.h"
#include "tests/support/crowded.h"
#include "tests/support/difference.h"
#include "tests/support/random_scenario.h"
#include "tests/support/sanitized.h"

#define RACKS                                                                                                          \
    "nodes: [{name: a, count: 2, labels: {rack: a}}, {name: b, labels: {rack: b}}]\n"                                  \
    "data: [{name: d, shards: 2, copies: 2, shard_size: 1gb, placement: [[a-1, a-2], [a-2, a-1]]}]\n"

static const char *const names[] = { "opensearch-2", "opensearch-3", "elasticsearch-7", "elasticsearch-8",
                                     "elasticsearch-9" };

Test(hooks, a_decider_moves_copies_and_says_why)
{
    g_autoptr(Plugin) plugin = example("rack_decider");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *yaml = g_strconcat(RACKS "system: ", names[i], NULL);
        g_autoptr(Record) record = run_plugin(plugin->calls, yaml);
        cr_expect(holds_copy(record, "d", 0, "b") && holds_copy(record, "d", 1, "b"), "%s", names[i]);
        cr_expect_str_eq(nth_move(record, MOVE_RELOCATION, 0)->reason,
                         "plug-in: tested: the rack has another copy of the shard");
    }
    g_autoptr(Record) record = run_plugin(plugin->calls, RACKS "events: [{at: 1h, fail: {nodes: b}}]");
    cr_expect_not_null(find_mark(record, LOG_FINDING, "plug-in rules out 1 node (tested: the rack has"));
}

Test(hooks, a_weight_shifts_the_balance)
{
    g_autoptr(Plugin) plugin = example("disk_weight");
    g_autoptr(Record) record =
        run_plugin(plugin->calls, "nodes: [{name: s, disk: {capacity: 1tb}}, {name: l, disk: {capacity: 3tb}}]\n"
                                  "data: [{name: d, shards: 20, copies: 1, shard_size: 1gb}]");
    cr_expect_eq(final_node(record, "s")->copies, 6);
    cr_expect_eq(final_node(record, "l")->copies, 14);
}

static double weigh_nan(G_GNUC_UNUSED Shardsim *sim, G_GNUC_UNUSED void *state,
                        G_GNUC_UNUSED const ShardsimWeighing *weighing)
{
    return NAN;
}

static double weigh_and_move(Shardsim *sim, G_GNUC_UNUSED void *state, const ShardsimWeighing *weighing)
{
    sim->request(sim, SHARDSIM_MOVE, 0, 0, 2, "out of turn");
    return weighing->stock_weight;
}

Test(hooks, misuse_is_named)
{
    expect_failure((ShardsimPlugin){ .weight = weigh_nan }, RACKS, "for d is nan; it must be a number");
    expect_failure((ShardsimPlugin){ .weight = weigh_and_move }, RACKS, "for on_event alone");
    expect_failure((ShardsimPlugin){ .weight = weigh_nan }, RACKS "system: pd", "does not run under system pd");
}

/* Empty nodes differ, and differently for each index. */
static double weigh_oddly(G_GNUC_UNUSED Shardsim *sim, G_GNUC_UNUSED void *state, const ShardsimWeighing *weighing)
{
    double bias = (double)(random_hash(weighing->node, "bias", weighing->data) % 3);
    return weighing->stock_weight + bias + weighing->copies % 2 * 0.25;
}

/* Its answer changes with time, and with moves of other shards, neither of which makes a copy dirty. */
static const char *object_oddly(Shardsim *sim, G_GNUC_UNUSED void *state, const ShardsimQuestion *question)
{
    ShardsimCluster cluster = shardsim_cluster(sim);
    uint32_t draw = question->shard + question->node + cluster.transfers + (uint32_t)(cluster.now_s / 600);
    return cluster.now_s > 0 && cluster.now_s < 3600 && draw % 7 == 0 ? "not now" : NULL;
}

static Record *run_balanced_by(AllocatorOps ops, const Plugin *plugin, const char *yaml, uint64_t seed)
{
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    cr_assert(plugin_attach(plugin, scenario, NULL));
    PolicyType *policy = (PolicyType *)scenario->system->policy;
    Profile profile = *(const Profile *)policy->profile;
    ops.next_refresh_ns = fast_ops.next_refresh_ns;
    profile.ops = &ops;
    policy->profile = &profile;
    Record *record = run_scenario(scenario, &(RunOptions){ .seed = seed, .keep_history = true }, NULL);
    cr_assert_not_null(record);
    return record;
}

/* Under that weight version 8 never converges, which takes long, so it gets the decider alone. */
Test(hooks, the_short_cuts_change_no_decision)
{
    const Plugin plugins[] = {
        { .calls = { .name = "weight", .weight = weigh_oddly } },
        { .calls = { .name = "decider", .can_allocate = object_oddly, .can_remain = object_oddly } },
    };
    for (uint64_t seed = 1; seed <= (SANITIZED ? 10 : 40); seed++) {
        g_autofree char *yaml =
            (seed % 5 ? random_scenario : crowded_scenario)(names[seed / 2 % (seed % 2 ? 5 : 3)], seed);
        const Plugin *plugin = &plugins[seed % 2];
        g_autoptr(Record) fast = run_balanced_by(fast_ops, plugin, yaml, seed);
        g_autoptr(Record) plain = run_balanced_by(rule_ops, plugin, yaml, seed);
        g_autofree char *difference = record_difference(fast, plain);
        cr_expect_null(difference, "seed %d, with the %s: %s", (int)seed, plugin->calls.name, difference);
    }
}
