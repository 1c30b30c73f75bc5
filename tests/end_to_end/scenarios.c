/* The scenarios that ship must show what their comments say, whatever the seed. */
#include <criterion/criterion.h>

#include "analysis/metrics/expect.h"
#include "models/systems.h"
#include "tests/support/simulate.h"

static Scenario *load(const char *name, const char *const *overrides)
{
    g_autofree char *path = g_build_filename(SOURCE_DIR, "scenarios", name, NULL);
    g_autoptr(GError) error = NULL;
    Scenario *scenario = scenario_load(path, &(ScenarioOptions){ systems, overrides }, &error);
    cr_assert_not_null(scenario, "%s", error->message);
    return scenario;
}

static void expect_lines_to_hold(const char *name, const char *const *overrides, uint64_t seeds)
{
    g_autoptr(Scenario) scenario = load(name, overrides);
    g_autoptr(Expectations) expectations = expectations_new(scenario, NULL);
    cr_assert_not_null(expectations, "%s", name);
    cr_expect_gt(scenario->expectation_count, 0, "%s claims nothing", name);
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        g_autoptr(Record) record = run_scenario(scenario, &(RunOptions){ .seed = seed }, NULL);
        cr_assert_not_null(record, "%s", name);
        g_autoptr(GPtrArray) failures = expectations_failures(expectations, record);
        cr_expect_eq(failures->len, 0, "seed %d: %s", (int)seed, failures->len ? (char *)failures->pdata[0] : "");
    }
}

Test(scenarios, every_expect_line_holds)
{
    g_autoptr(GDir) folder = g_dir_open(SOURCE_DIR "/scenarios", 0, NULL);
    int count = 0;
    for (const char *name = NULL; (name = g_dir_read_name(folder));) {
        if (!g_str_has_suffix(name, ".yaml"))
            continue;
        expect_lines_to_hold(name, NULL, 3);
        count++;
    }
    cr_assert_gt(count, 0);
}

Test(scenarios, a_threshold_of_two_leaves_the_hot_nodes_alone)
{
    g_autoptr(Scenario) scenario =
        load("hot-node.yaml", (const char *[]){ "cluster.routing.allocation.balance.threshold=2", NULL });
    g_autoptr(Record) record = simulate_scenario(scenario, 1);
    cr_expect_eq(record->totals.moves, 0);
    cr_expect_float_eq(metric_measure(metric_find("load_skew"), record).number, 2.5, 1e-9);
}
