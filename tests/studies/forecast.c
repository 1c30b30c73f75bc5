#include "analysis/studies/tune/forecast.h"

#include <criterion/criterion.h>

#include "analysis/metrics/summary.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

/* 1,200 GiB of copies on 2,000 GiB of disks, at 600 a month. */
#define CLUSTER                                                                                                        \
    "nodes: [{name: n, count: 4, labels: {zone: [a, b]}, price: 100, disk: {capacity: 500gb, price: 0.1}}]\n"          \
    "data: [{name: d, count: 2, shards: 30, shard_size: 10gb}]\n"

static Scenario *changed(const char *change)
{
    return scenario_from(CLUSTER, (const char *[]){ change, NULL });
}

Test(forecast, bounds_count_only_what_is_certain)
{
    const struct {
        const char *change;
        double cost, disk;
    } rows[] = {
        { NULL, 600, 0.6 },
        { "system=pd", 600, 0.9 },
        { "nodes.n.disk.used=100gb", 600, 0.8 },
        { "data.d.compression=0.5", 600, 0.3 },
        { "data.d.settings.index.auto_expand_replicas=0-1", 600, 0.3 },
        { "data.d.shard_size={lognormal: {median: 10gb, sigma: 1}}", 600, 0 },
        { "events=[{at: 1m, fail: {nodes: n-1}}]", 600, 0.8 },
        { "events=[{at: 1m, fail: {nodes: {zone: a}}}]", 600, 1.2 },
        { "events=[{at: 1m, fail: {nodes: n-1, for: 1h}}]", 600, 0.6 },
        { "events=[{at: 1m, drain: {nodes: n-1, remove: true}}]", 450, 0.6 },
        { "events=[{at: 1m, drain: {nodes: {random: 2}, remove: true}}]", 300, 0.6 },
        { "events=[{at: 1m, add_nodes: {name: m, count: 2, like: n}}]", 900, 0.4 },
        { "events=[{after: settled, add_nodes: {name: m, count: 2, like: n}}]", 600, 0.4 },
        { "events=[{at: 1m, every: 1h, times: 3, add_nodes: {name: m, count: 2, like: n}}]", 1500, 0.24 },
        { "events=[{after: settled, every: 1h, times: 3, add_nodes: {name: m, count: 2, like: n}}]", 600, 0.24 },
        { "events=[{at: 1s, relabel: {nodes: n-1, labels: {rack: r}}}, {at: 1m, drain: {nodes: {zone: a}}}]", 300,
          0.6 },
        { "events=[{at: 1s, relabel: {nodes: n-2, labels: {zone: a}}}, {at: 1m, drain: {nodes: {zone: a}}}]", 0, 0.6 },
        { "events=[{at: 1m, delete_data: {data: d-1}}]", 600, 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Scenario) scenario = changed(rows[i].change);
        cr_expect_float_eq(forecast_least_cost(scenario, false), rows[i].cost, 1e-9, "row %zu", i);
        cr_expect_float_eq(forecast_least_disk(scenario), rows[i].disk, 1e-9, "row %zu", i);
    }
}

Test(forecast, repeats_count_up_to_the_end_of_the_run)
{
    g_autoptr(Scenario) scenario =
        scenario_from(CLUSTER "duration: 150m\nevents: [{at: 0s, every: 1h, add_nodes: {name: m, like: n}}]\n", NULL);
    g_autoptr(Record) record = run_scenario(scenario, &(RunOptions){ .seed = 1 }, NULL);
    cr_expect_float_eq(record->totals.monthly_cost, 1050, 1e-9);
    cr_expect_float_eq(forecast_least_cost(scenario, false), 1050, 1e-9);
}

Test(forecast, a_horizon_may_end_the_run_before_the_copies_take_room)
{
    g_autoptr(Scenario) scenario = scenario_from(CLUSTER "horizon: 2m\n"
                                                         "events: [{at: 1m, fail: {nodes: n-1}}]\n"
                                                         "expect: [peak_disk < 70%, unassigned_copies == 0]\n",
                                                 NULL);
    cr_expect_eq(forecast_of(scenario).prospect, FORECAST_MAY_SERVE);
}

Test(forecast, only_a_line_rules_a_point_out)
{
    const struct {
        const char *lines;
        Prospect prospect;
    } rows[] = {
        { "expect=[peak_disk < 50%]", FORECAST_MAY_SERVE }, /* by leaving copies out */
        { "expect=[peak_disk < 50%, outcome == settled]", FORECAST_TOO_SMALL },
        { "expect=[peak_disk < 50%, recovery_time < 1h]", FORECAST_TOO_SMALL },
        { "expect=[peak_disk < 50%, unassigned_copies <= 1]", FORECAST_MAY_SERVE },
        { "expect=[peak_disk <= 60%, unassigned_copies == 0]", FORECAST_MAY_SERVE },
        { "expect=[monthly_cost < 600]", FORECAST_TOO_DEAR },
        { "expect=[monthly_cost <= 600]", FORECAST_MAY_SERVE },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Scenario) scenario = changed(rows[i].lines);
        cr_expect_eq(forecast_of(scenario).prospect, rows[i].prospect, "%s", rows[i].lines);
    }
}

Test(forecast, no_random_run_is_below_its_bounds)
{
    const char *const systems[] = { "opensearch-3", "elasticsearch-8", "pd" };
    size_t bounded = 0;
    Seeds seeds = seeds_to_try(45);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autofree char *yaml = random_scenario(systems[seed % G_N_ELEMENTS(systems)], seed);
        g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
        for (size_t i = 0; i < scenario->node_count; i++)
            ((NodeSpec *)scenario->nodes)[i].price = 100 + (double)i;
        g_autoptr(Record) record = run_scenario(scenario, &(RunOptions){ .seed = seed }, NULL);
        cr_assert(record);
        const Totals *totals = &record->totals;
        cr_expect_geq(totals->monthly_cost, forecast_least_cost(scenario, totals->skipped_events == 0), "%s", yaml);
        if (isnan(totals->recovery_s))
            continue;
        bounded += forecast_least_disk(scenario) > 0;
        cr_expect_geq(totals->peak_disk + 1e-6, fmin(1, forecast_least_disk(scenario)), "%s", yaml);
    }
    cr_expect(bounded > 0 || seeds.first == seeds.last);
}

Test(forecast, a_summary_has_each_figure_that_a_line_can_name)
{
    g_autoptr(Record) record =
        simulate("nodes: [{name: a.b, labels: {Zone: x, tier: Hot.1}, disk: {capacity: 100gb}}]\n"
                 "data: [{name: d, copies: 1, shard_size: 87gb}]\n");
    g_autoptr(json_t) summary = summary_new(record);
    const struct {
        const char *key;
        double number;
    } rows[] = {
        { "peak_disk", 0.87 },        { "nodes.a.b.COPIES", 1 }, { "tiers.Hot.1.peak_disk", 0.87 },
        { "crossing_bytes.Zone", 0 }, { "watermarks.low", 0 },   { "tiers.Hot.1.watermarks.low", 0 },
        { "holds.absent", 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        cr_expect_eq(summary_figure(summary, rows[i].key), rows[i].number, "%s", rows[i].key);
    cr_expect(isnan(summary_figure(summary, "watermarks.high")) && isnan(summary_figure(summary, "nodes.c.copies")));
}
