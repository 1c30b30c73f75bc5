/* Doubling what a run names as its bottleneck shortens that run. */
#include "sim/kernel/random.h"
#include "tests/support/claims.h"
#include "tests/support/random_scenario.h"

#define ALLOCATION "cluster.routing.allocation."

/* No two of the values tie, as doubling one of two equal limits gains nothing. */
static const struct {
    const char *name, *suffix;
    const char *system; /* how the names of those that have it begin */
    int choices[3];
} limits[] = {
    { "nic", "mb", "", { 110, 1200, 1200 } },
    { "disk", "mb", "", { 130, 500, 500 } },
    { "uplink", "mb", "", { 70, 5000, 5000 } },
    { "indices.recovery.max_bytes_per_sec", "mb", "o", { 40, 40, 400 } },
    { ALLOCATION "cluster_concurrent_rebalance", "", "o", { 2, 2, 8 } },
    { "schedule.store-limit", "", "pd", { 15, 60, 600 } },
    { "server.snap-io-max-bytes-per-sec", "mb", "pd", { 20, 100, 400 } },
    { "schedule.region-schedule-limit", "", "pd", { 4, 2048, 2048 } },
    { "schedule.replica-schedule-limit", "", "pd", { 4, 64, 64 } },
};
enum { NIC, DISK, UPLINK, FIRST_SETTING };

/* One node may have a slower disk than the others. `doubled` is the name of a limit, or "". */
static Record *play(const char *system, uint64_t seed, const char *doubled)
{
    static const char *const events[] = { "fail: {nodes: n-1}", "drain: {nodes: n-1}",
                                          "add_nodes: {name: new, count: 2, like: n}" };
    g_autoptr(Random) random = random_new(seed, "bottleneck");
    g_autoptr(GString) yaml = g_string_new("settings:\n");
    int values[G_N_ELEMENTS(limits)];
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        values[i] = limits[i].choices[random_below(random, 3)] * (g_str_equal(limits[i].name, doubled) ? 2 : 1);
        if (i >= FIRST_SETTING && g_str_has_prefix(system, limits[i].system))
            g_string_append_printf(yaml, "  %s: %d%s\n", limits[i].name, values[i], limits[i].suffix);
    }
    g_string_append_printf(yaml, "system: %s\nnetwork: {rack: %dmb}\nnodes:\n", system, values[UPLINK]);
    for (int is_odd = 0; is_odd < 2; is_odd++) {
        double disk = values[DISK] * (is_odd && random_below(random, 2) ? 0.05 : 1);
        g_string_append_printf(
            yaml, "  - {name: %s, count: %u, labels: {rack: [a, b, c]}, nic: %dmb, disk: {read: %gmb, write: %gmb}}\n",
            is_odd ? "odd" : "n", is_odd ? 1 : 5 + random_below(random, 6), values[NIC], disk, disk);
    }
    g_string_append_printf(yaml, "data: [{name: d, %s}]\nevents: [{at: 0s, %s}]\n",
                           g_str_equal(system, "pd") ? "shards: 400, shard_size: 96mb" : "shards: 60, shard_size: 2gb",
                           events[random_below(random, G_N_ELEMENTS(events))]);
    g_autoptr(Scenario) scenario = scenario_from(yaml->str, NULL);
    Record *record = run_scenario(scenario, &(RunOptions){ .seed = seed }, NULL);
    cr_assert(record, "%s", yaml->str);
    return record;
}

/* Without the waits before it, and the few late moves that follow a recovery. */
static double job_time(const Record *record)
{
    return record->totals.recovery_s > 0 ? record->totals.recovery_s : record->totals.finish_s;
}

/* Not in every run: at another pace the allocator decides otherwise, and may send the last copy to the slow node. */
static void expect_gains(const char *system, uint64_t usual_seeds, double least_share)
{
    Seeds seeds = seeds_to_try(usual_seeds);
    g_autoptr(GString) misses = g_string_new(NULL);
    double gains = 0;
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autoptr(Record) first = play(system, seed, "");
        g_autoptr(Record) second = play(system, seed, bottleneck(first));
        if (job_time(second) < job_time(first) - 1)
            gains++;
        else
            g_string_append_printf(misses, "seed %" G_GUINT64_FORMAT ": %s, %.0f s, then %.0f s\n", seed,
                                   bottleneck(first), job_time(first), job_time(second));
    }
    cr_expect_geq(gains, least_share * (double)(seeds.last - seeds.first + 1), "%s", misses->str);
}

Test(bottleneck, doubling_it_shortens_a_run_of_opensearch)
{
    expect_gains("opensearch-2", 100, 0.97);
}

Test(bottleneck, doubling_it_shortens_a_run_of_pd)
{
    expect_gains("pd", 40, 0.8);
}

/* Four copies take 100 s at the rate limit, beside one that takes 133 s to a slow disk. */
Test(bottleneck, one_slow_transfer_outweighs_several_quicker_ones)
{
    expect_run(
        "nodes: [{name: a, count: 5}, {name: b, count: 4}, {name: slow, disk: {write: 30mb}}]\n"
        "data: [{name: d, shards: 5, copies: 1, shard_size: 4000mb, placement: [[a-1], [a-2], [a-3], [a-4], [a-5]]}]\n"
        "settings: {cluster.routing.rebalance.enable: none}\n"
        "events:\n"
        "  - {at: 0s, move: {data: d, shard: 0, from: a-1, to: b-1}}\n"
        "  - {at: 0s, move: {data: d, shard: 1, from: a-2, to: b-2}}\n"
        "  - {at: 0s, move: {data: d, shard: 2, from: a-3, to: b-3}}\n"
        "  - {at: 0s, move: {data: d, shard: 3, from: a-4, to: b-4}}\n"
        "  - {at: 0s, move: {data: d, shard: 4, from: a-5, to: slow}}\n",
        "moves=5 bottleneck=disk");
}
