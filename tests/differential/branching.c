/* A run that branches off another scenario's, at a junction where both have the same past, ends as one from the start.
 * SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample. */
#include <criterion/criterion.h>

#include "models/systems.h"
#include "sim/kernel/random.h"
#include "sim/util/each.h"
#include "tests/support/difference.h"
#include "tests/support/other_kinds.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

typedef struct {
    const Scenario *scenario;
    bool was_taken;
} Turn;

typedef struct {
    unsigned at_placement, at_event;
} Branches;

static const Scenario *take_turn(void *context)
{
    Turn *turn = context;
    turn->was_taken = true;
    return turn->scenario;
}

static bool has_past(const GArray *junctions, const char *past)
{
    EACH_ITEM (junctions, const Junction, junction)
        if (g_str_equal(junction->past, past))
            return true;
    return false;
}

/* At the last junction that they share. */
static void compare(const Scenario *trunk, const Scenario *branch, uint64_t seed, Branches *branches)
{
    g_autoptr(Arena) arena = arena_new();
    const GArray *own = scenario_junctions(branch, arena), *of_trunk = scenario_junctions(trunk, arena);
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    EACH_ITEM (of_trunk, const Junction, junction)
        if (has_past(own, junction->past))
            g_array_append_val(shared, junction->first_event);
    if (shared->len == 0)
        return;
    Turn turn = { .scenario = branch };
    RunOptions options = { .seed = seed };
    g_autoptr(Record) plain = run_scenario(branch, &options, NULL);
    options.branch = take_turn;
    options.context = &turn;
    options.junction = g_array_index(shared, uint32_t, shared->len - 1);
    g_autoptr(Record) branched = run_scenario(trunk, &options, NULL);
    if (!turn.was_taken || !plain)
        return;
    g_autofree char *difference = totals_difference(plain, branched);
    g_autofree char *from = scenario_to_yaml(trunk, seed), *to = scenario_to_yaml(branch, seed);
    cr_expect_null(difference, "SHARDSIM_SEEDS=%" G_GUINT64_FORMAT " test_differential: at %u: %s\n%s\n%s", seed,
                   options.junction, difference, from, to);
    ++*(options.junction == JUNCTION_OF_PLACEMENT ? &branches->at_placement : &branches->at_event);
}

/* Gives each setting that is a pace some value that it takes. */
static void add_paces(GPtrArray *overrides, const char *yaml, const Scenario *scenario, Random *random)
{
    static const char *const values[][3] = { { "1", "7s", "3mb" }, { "90", "2m", "900mb" }, { "0", "0s", "0" } };
    g_autoptr(GPtrArray) rows = system_settings(scenario->system, false);
    EACH_POINTER (rows, const Setting, row) {
        const char *const *tried = values[random_below(random, 21) / 10];
        for (size_t i = 0; row->is_pace && i < G_N_ELEMENTS(*values); i++) {
            g_autofree char *assignment = g_strdup_printf("%s=%s", row->key, tried[2 - i]);
            ScenarioOptions options = { systems, (const char *[]){ assignment, NULL } };
            g_autoptr(Scenario) changed = scenario_parse(yaml, strlen(yaml), "test.yaml", &options, NULL);
            if (changed) {
                g_ptr_array_add(overrides, g_steal_pointer(&assignment));
                break;
            }
        }
    }
}

/* Adds an event at that moment. Without one, changes the paces and all the events. */
static GPtrArray *draw_changes(const char *yaml, const Scenario *scenario, const char *moment, Random *random)
{
    static const char *const actions[] = {
        "fail: {nodes: {random: 1}}",
        "fail: {nodes: {random: 2}, for: 4m}",
        "drain: {nodes: {random: 1}}",
        "add_nodes: {name: late, count: 2, labels: {zone: d, tier: cold, room: x}}",
        "create_data: {name: late, shards: 2, shard_size: 1gb, workload: {writes: 1mb}}",
        "hot_keys: {data: '*', reads: 300mb, writes: 5mb, for: 9m}",
    };
    GPtrArray *overrides = g_ptr_array_new_with_free_func(g_free);
    const char *action = actions[random_below(random, G_N_ELEMENTS(actions))];
    if (!moment) {
        add_paces(overrides, yaml, scenario, random);
        g_ptr_array_add(overrides, g_strdup_printf("events=[{at: 1m, %s}]", action));
    } else {
        const char *is_remedy = random_below(random, 6) == 0 ? "true" : "false";
        g_ptr_array_add(overrides, g_strdup_printf("events.+={%s, %s, remedy: %s}", moment, action, is_remedy));
    }
    if (random_below(random, 4) == 0)
        g_ptr_array_add(overrides, g_strdup("events.+={at: 2h, fail: {nodes: {random: 1}}}"));
    if (random_below(random, 5) == 0)
        g_ptr_array_add(overrides, g_strdup(scenario->duration_ns == SIM_NEVER ? "horizon=7h" : "duration=150m"));
    if (moment && g_str_has_suffix(moment, "m"))
        g_ptr_array_add(overrides, g_strdup("overtime=2h"));
    return overrides;
}

static Scenario *draw_relative(const char *yaml, const Scenario *scenario, const char *moment, Random *random)
{
    g_autoptr(GPtrArray) overrides = draw_changes(yaml, scenario, moment, random);
    g_ptr_array_add(overrides, NULL);
    ScenarioOptions options = { systems, (const char *const *)overrides->pdata };
    return scenario_parse(yaml, strlen(yaml), "test.yaml", &options, NULL);
}

static void compare_relatives(const char *yaml, uint64_t seed, Branches *branches)
{
    static const char *const moments[] = { "at: 0",          "at: 95s",          "at: 10m", "at: 17m", "at: 1h",
                                           "after: settled", "after: recovered", NULL,      NULL,      NULL };
    g_autoptr(Random) random = random_new(seed, "relatives");
    const char *moment = moments[random_below(random, G_N_ELEMENTS(moments))];
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    g_autoptr(Scenario) trunk = draw_relative(yaml, scenario, moment, random);
    g_autoptr(Scenario) branch = draw_relative(yaml, scenario, moment, random);
    if (trunk && branch)
        compare(trunk, branch, seed, branches);
}

Test(branching, gives_the_record_of_a_run_from_the_start)
{
    static const char *const names[] = { "opensearch-2", "pd",           "elasticsearch-8", "elasticsearch-7",
                                         "pd",           "opensearch-3", "elasticsearch-9" };
    Seeds seeds = seeds_to_try(120);
    Branches branches = { 0 };
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        const char *system = names[seed % G_N_ELEMENTS(names)];
        g_autofree char *yaml = seed % 5 == 0 && !g_str_equal(system, "pd") ? other_kinds_scenario(system, seed)
                                                                            : random_scenario(system, seed);
        compare_relatives(yaml, seed, &branches);
    }
    cr_expect_geq(branches.at_placement, (seeds.last - seeds.first) / 8);
    cr_expect_geq(branches.at_event, (seeds.last - seeds.first) / 8);
}

static const char cluster_with_every_key[] =
    "duration: 3h\n"
    "nodes: [{name: n, count: 6, labels: {zone: [a, b, c]}, disk: {capacity: 100gb}, price: 10}]\n"
    "network: {zone: 1gbit/s}\n"
    "traffic_prices: {zone: 0.01}\n"
    "data: [{name: d, count: 2, shards: 6, copies: 3, shard_size: 60mb}]\n"
    "workload: [{data: d-1, writes: 5kb}, {recorded: {csv: \"time,d-2 reads\\n0s,1mb/s\\n2h,50mb/s\"}}]\n"
    "faults:\n"
    "  - {name: chance, mtbf: 1d, mttr: 10m}\n"
    "  - {name: trace, recorded: {csv: \"node,start,duration\\nn-2,5m,3m\\nn-3,2h,40m\"}}\n"
    "events: [{at: 20m, fail: {nodes: n-1, for: 4m}}, {at: 40m, fail: {nodes: {random: 20%}, for: 15m}}]\n";

/* Each of the two is the other's trunk in turn. */
static void compare_with_change(const char *system, const char *change, Branches *branches)
{
    g_autofree char *choice = g_strconcat("system=", system, NULL);
    g_autoptr(Scenario) usual = scenario_from(cluster_with_every_key, (const char *[]){ choice, NULL });
    g_autoptr(Scenario) changed = scenario_from(cluster_with_every_key, (const char *[]){ choice, change, NULL });
    compare(usual, changed, 1, branches);
    compare(changed, usual, 1, branches);
}

Test(branching, shares_only_the_past_that_a_key_leaves_alone)
{
    static const char *const names[] = { "opensearch-3", "elasticsearch-8", "pd" };
    static const char *const changes[] = {
        "duration=1h",
        "overtime=1h",
        "start=fresh",
        "nodes.n.count=9",
        "nodes.n.price=20",
        "network.zone=2mb",
        "traffic_prices.zone=5",
        "data.d.shard_size=20mb",
        "workload.0.writes=20kb",
        "workload.1.recorded={csv: \"time,d-2 reads\\n0s,90mb/s\"}",
        "index.translog.flush_threshold_size=1mb",
        "model.flush=true",
        "faults.chance.mtbf=1h",
        "faults.trace.wipe=true",
        "faults.trace.recorded={csv: \"node,start,duration\\nn-4,7m,9m\\nn-3,1h,40m\"}",
        "events.0.at=25m",
        "events.0.remedy=true",
        "events.1.remedy=true",
        "events.1.fail.nodes.random=40%",
        "events.+={at: 50m, remedy: true, drain: {nodes: n-5}}",
        "events.+={at: 50m, add_nodes: {name: late, labels: {zone: d, tier: cold}}}",
        "expect=[moves < 1, loss_chance < 1%]",
    };
    Branches branches = { 0 };
    for (size_t system = 0; system < G_N_ELEMENTS(names); system++)
        for (size_t change = 0; change < G_N_ELEMENTS(changes); change++)
            compare_with_change(names[system], changes[change], &branches);
    cr_expect_gt(branches.at_placement, 0);
    cr_expect_gt(branches.at_event, 0);
}
