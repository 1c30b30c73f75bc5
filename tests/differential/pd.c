/* PD's fast tables give the same whole record as its plain rules. SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample.
 *
 * The runs have a fixed length, since only the fast tables can prove that a cluster has settled. */
#include <criterion/criterion.h>

#include "models/pd/fast/fast_ops.h"
#include "tests/differential/pd_profile.h"
#include "tests/support/difference.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

static char *difference_from_plain(const Scenario *scenario)
{
    g_autoptr(Record) fast = run_with_tables(scenario, &fast_scheduler_ops, &fast_patrol_ops, (RunOptions){ 0 });
    g_autoptr(Record) plain = run_with_tables(scenario, &plain_scheduler_ops, &plain_patrol_ops, (RunOptions){ 0 });
    /* For its verdict a run plays on until PD is quiet. The plain rules take longer to say so, and may come upon
     * one more move. */
    bool looked_further = plain->totals.outcome == OUTCOME_MOVING && fast->totals.outcome == OUTCOME_SETTLED;
    static const char *const verdict[] = { "totals.outcome", "totals.settle_time", "totals.finish_time", NULL };
    return rounded_difference(fast, plain, looked_further ? verdict : NULL);
}

static void expect_same_on_seeds(const char *yaml, uint32_t count)
{
    for (uint32_t seed = 1; seed <= count; seed++) {
        g_autofree char *seeded = g_strdup_printf("%sseed: %u\n", yaml, seed);
        g_autoptr(Scenario) scenario = scenario_from(seeded, NULL);
        g_autofree char *difference = difference_from_plain(scenario);
        cr_expect_null(difference, "seed %u: they differ in %s", seed, difference);
    }
}

/* The balancers' sets of stores take more than one word here, and both of them and the hot scheduler have work. */
Test(pd, a_scale_out_of_many_stores)
{
    static const char *const copies[][2] = { { "data.t.copies=3" }, { "data.t.copies=5" } };
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        g_autoptr(Scenario) scenario = scenario_from(
            "system: pd\n"
            "duration: 12m\n"
            "nodes: [{name: s, count: 68, labels: {zone: [a, b, c]}}]\n"
            "data: [{name: t, shards: 2000, copies: 3, shard_size: {lognormal: {median: 90mb, sigma: 0.3}}}]\n"
            "workload: [{data: t, writes: 20mb, reads: 80mb, growth: 0.2, keys: {zipf: 0.8}}]\n"
            "settings: {replication.location-labels: [zone], schedule.patrol-region-interval: 500ms}\n"
            "events:\n"
            "  - {at: 1m, add_nodes: {name: new, count: 6, like: s, labels: {zone: [a, b, c]}}}\n"
            "  - {at: 7m, drain: {nodes: s-2}}\n",
            copies[i]);
        g_autofree char *difference = difference_from_plain(scenario);
        cr_expect_null(difference, "%s: they differ in %s", copies[i][0], difference);
    }
}

/* Each joins while regions have changed since balance-leader's last firing, which it has yet to look at. */
Test(pd, stores_that_join_while_regions_move)
{
    expect_same_on_seeds("system: pd\n"
                         "duration: 3m\n"
                         "nodes: [{name: s, count: 4}]\n"
                         "data: [{name: t, shards: 60, shard_size: 100mb}]\n"
                         "settings: {schedule.patrol-region-interval: 500ms}\n"
                         "events: [{at: 1s, every: 7s, times: 10, add_nodes: {name: new, like: s, count: 1}}]\n",
                         2);
}

/* The store has been away long enough to drop out of the hot scheduler's sums, and is back between two heartbeats. */
Test(pd, a_store_that_comes_back)
{
    g_autoptr(Scenario) scenario =
        scenario_from("system: pd\n"
                      "duration: 20m\n"
                      "nodes: [{name: s, count: 5}]\n"
                      "data: [{name: t, shard_size: 100mb, placement: [[s-1, s-2, s-3], [s-1, s-2, s-3], "
                      "[s-1, s-2, s-4], [s-1, s-3, s-4], [s-2, s-3, s-4], [s-1, s-2, s-4]]}]\n"
                      "workload: [{data: t, writes: 12mb, growth: 0}]\n"
                      "settings: {schedule: {patrol-region-interval: 500ms, region-schedule-limit: 0}}\n"
                      "events: [{at: 2s, partition: {nodes: s-5, for: 15m}}]\n",
                      NULL);
    g_autofree char *difference = difference_from_plain(scenario);
    cr_expect_null(difference, "they differ in %s", difference);
}

/* The regions report their peers as down long before the store counts as such, so only a lap finds them. */
Test(pd, a_store_that_stays_down)
{
    expect_same_on_seeds("system: pd\n"
                         "duration: 20m\n"
                         "nodes: [{name: s, count: 6, labels: {zone: [a, b, c]}}]\n"
                         "data: [{name: t, shards: 20, shard_size: 100mb}]\n"
                         "settings: {replication.location-labels: [zone], schedule: {patrol-region-interval: 500ms,\n"
                         "           max-store-down-time: 15m}}\n"
                         "events: [{at: 2s, fail: {nodes: s-5}}]\n",
                         1);
}

/* The first move is booked with its load in the other flow, which has stepped up and which no search has read yet.
 * The rule takes a region's first step, so it takes two for the entries to fall behind their rows. */
Test(pd, a_hot_move_after_a_step_of_load)
{
    expect_same_on_seeds(
        "system: pd\n"
        "duration: 10m\n"
        "nodes: [{name: s, count: 3}]\n"
        "data: [{name: t, shard_size: 100mb, placement: [[s-1, s-2, s-3], [s-1, s-2, s-3], [s-1, s-2, s-3], "
        "[s-2, s-1, s-3], [s-2, s-1, s-3], [s-3, s-1, s-2]]}]\n"
        "workload: [{data: t, writes: 4mb, reads: 80kb, growth: 0}]\n"
        "settings: {schedule.patrol-region-interval: 500ms}\n"
        "events: [{at: 90s, workload: {data: t, writes: 4mb, reads: 90kb, growth: 0}},\n"
        "         {at: 200s, workload: {data: t, writes: 4mb, reads: 8mb, growth: 0}}]\n",
        6);
}

/* Each scheduler has backed off or been at work when it is removed, and finds work when it is added again. */
Test(pd, schedulers_that_are_added_again)
{
    expect_same_on_seeds(
        "system: pd\n"
        "duration: 30m\n"
        "nodes: [{name: s, count: 6, labels: {zone: [a, b, c]}}]\n"
        "data: [{name: cold, shards: 300, shard_size: 100mb}, {name: hot, shards: 30, shard_size: 100mb}]\n"
        "workload: [{data: hot, writes: 10mb, reads: 20mb, growth: 0, keys: {zipf: 0.6}}]\n"
        "settings: {replication.location-labels: [zone], schedule.patrol-region-interval: 500ms}\n"
        "events:\n"
        "  - {at: 1m, degrade: {nodes: s-3, disk: 5%}}\n"
        "  - {at: 6m, set: {settings: {schedule.schedulers-v2: [{type: balance-region, disable: true},\n"
        "      {type: balance-leader, disable: true}, {type: hot-region, disable: true},\n"
        "      {type: evict-slow-store, disable: true}]}}}\n"
        "  - {at: 7m, add_nodes: {name: new, count: 2, like: s, labels: {zone: [a, b]}}}\n"
        "  - {at: 8m, set: {settings: {schedulers.evict-leader-scheduler.stores: [s-1]}}}\n"
        "  - {at: 10m, set: {settings: {schedulers.evict-leader-scheduler.stores: [s-2]}}}\n"
        "  - {at: 723s, set: {settings: {schedule.schedulers-v2: [{type: label}]}}}\n"
        "  - {at: 20m, set: {settings: {schedulers.evict-leader-scheduler.stores: [],\n"
        "      schedulers.balance-hot-region-scheduler.history-sample-duration: 2m}}}\n",
        3);
}

static void expect_same(const char *drawn, uint64_t seed)
{
    g_autoptr(GString) yaml = g_string_new(NULL);
    g_string_replace(g_string_append(yaml, drawn), "after: settled", "at: 15m", 0);
    g_string_replace(yaml, "wait: settled", "wait: 1m", 0);
    /* Slow steps leave time between an operator's start and the first change that it makes. They end between two
     * patrol ticks, since a change at a tick may be seen by it or by the next. */
    const char *const brisk[] = { "duration=40m",
                                  "schedule.patrol-region-interval=500ms",
                                  "schedule.max-store-down-time=12m",
                                  "schedule.split-merge-interval=15m",
                                  seed % 3 == 0 ? "model.raft.step-time=7013ms" : NULL,
                                  NULL };
    g_autoptr(Scenario) scenario = scenario_from(yaml->str, brisk);
    g_autofree char *difference = difference_from_plain(scenario);
    cr_expect_null(difference, "SHARDSIM_SEEDS=%" G_GUINT64_FORMAT " test_differential: they differ in %s", seed,
                   difference);
}

static void expect_same_on_seed(uint64_t seed)
{
    g_autofree char *drawn = random_scenario("pd", seed);
    expect_same(drawn, seed);
}

Test(pd, random_scenarios)
{
    Seeds seeds = seeds_to_try(8);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++)
        expect_same_on_seed(seed);
}

/* The same scenarios with TiFlash stores, a table with learners on them that is written unevenly, bounds to merges,
 * and a halt. */
static char *with_tiflash(const char *drawn, uint64_t seed)
{
    GString *yaml = g_string_new(drawn);
    g_string_replace(yaml, "used: 2gb", "used: 1gb", 1); /* room for the further tables */
    g_string_replace(yaml, "\nnetwork:",
                     "\n  - {name: flash, count: 3, labels: {engine: tiflash, zone: [a, b], rack: [r1, r2]},"
                     " settings: {remove-peer-limit: 4}}\nnetwork:",
                     1);
    g_autofree char *table =
        g_strdup_printf("\ndata:\n  - {name: wide, shards: 24, shard_size: 200mb, compression: 0.02, workload: "
                        "{writes: 12mb, growth: 0, "
                        "keys: {zipf: 0.7}},"
                        " settings: {placement-rules: [{role: voter, count: 1}, {role: learner, count: %d,"
                        " label_constraints: [{key: engine, op: in, values: [tiflash]}]}]}}\n",
                        seed % 2 ? 1 : 2);
    g_string_replace(yaml, "\ndata:\n", table, 1);
    g_string_replace(yaml, "{name: d1,",
                     "{name: small, shards: 3, shard_size: 1mb, settings: {keyspace: a}}\n"
                     "  - {name: kept, shards: 3, shard_size: 1mb, settings: {merge_option: deny}}\n  - {name: d1,",
                     1);
    g_string_replace(yaml, "\nevents:\n",
                     "\nevents:\n  - {at: 11m, set: {settings: {schedule.halt-scheduling: true}}}\n"
                     "  - {at: 17m, set: {settings: {schedule.halt-scheduling: false}}}\n"
                     "  - {at: 25m, set: {data: kept, settings: {merge_option: allow, keyspace: a}}}\n",
                     1);
    static const char *const events[] = { "\nevents:\n  - {at: 1m, fail: {nodes: flash-1}}\n",
                                          "\nevents:\n  - {at: 9m, drain: {nodes: flash-2}}\n",
                                          "\nevents:\n  - {at: 2m, add_nodes: {name: more, like: flash}}\n" };
    g_string_replace(yaml, "\nevents:\n", events[seed % G_N_ELEMENTS(events)], 1);
    return g_string_free(yaml, FALSE);
}

Test(pd, random_scenarios_with_tiflash)
{
    Seeds seeds = seeds_to_try(3);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autofree char *drawn = random_scenario("pd", seed), *yaml = with_tiflash(drawn, seed);
        expect_same(yaml, seed);
    }
}

/* PD is halted while balance-region waits for its limit. */
Test(pd, a_halt_ends_the_wait_for_a_limit)
{
    g_autofree char *drawn = random_scenario("pd", 99), *yaml = with_tiflash(drawn, 99);
    expect_same(yaml, 99);
}

/* In the first, a transfer leaves no other possible while stores with full quotas are yet to be visited. In the second,
 * a new peer gets the id of one that was removed while the leader candidates were not followed. */
Test(pd, rare_seeds)
{
    expect_same_on_seed(14);
    expect_same_on_seed(204);
}
