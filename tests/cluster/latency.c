/* What clients feel of copying. The NICs here are so fast that only the disks count. */
#include "tests/cluster/claims.h"

#define FAST_NODES(count) PLAIN NODES(count) ", nic: 1000000tb}\n"
#define ONE_SHARD "data: [{name: a, copies: 1, shard_size: 1000mb, placement: [[n-1]]}]\n"
/* Its bytes flow from 10 s on. */
#define MOVE "events:\n- {at: 9s, move: {data: a, shard: 0, from: n-1, to: n-2}}\n"
#define READS "workload: [{data: a, reads: 50mb}]\n"
#define RATE "indices.recovery.max_bytes_per_sec="

Test(latency, rises_with_the_rate_until_the_disk_is_full)
{
    const char *yaml = FAST_NODES(2) ONE_SHARD READS MOVE;
    expect_run_with(yaml, RATE "10mb", "peak_slowdown=1.222222 slow_time=0");
    expect_run_with(yaml, RATE "25mb", "peak_slowdown=1.666667 slow_time=0");
    /* The last 5 s of the 25 lie in a window whose mean is below 2. */
    expect_run_with(yaml, RATE "40mb", "peak_slowdown=2.333333 slow_time=20");
    expect_run(yaml, "peak_slowdown=3 slow_time=20 unserved_bytes=0");
}

Test(latency, is_a_mean_over_ten_seconds)
{
    const char *yaml = FAST_NODES(2) ONE_SHARD READS MOVE;
    expect_run_with(yaml, "data.a.shard_size=100mb", "peak_slowdown=1.4 slow_time=0");
    expect_run_with(yaml, "data.a.shard_size=400mb", "peak_slowdown=2.6 slow_time=8");
}

Test(latency, is_no_higher_in_a_run_that_ends_sooner)
{
    /* The copy flows for 2 s. */
    const char *yaml = FAST_NODES(2) "data: [{name: a, copies: 1, shard_size: 100mb, placement: [[n-1]]}]\n" READS MOVE;
    expect_run_with(yaml, "duration=11s", "peak_slowdown=1.2 slow_time=0");
    expect_run_with(yaml, "duration=13s", "peak_slowdown=1.4 slow_time=0");
    expect_run_with(yaml, "duration=1m", "peak_slowdown=1.4 slow_time=0");
}

Test(latency, overload_is_no_harm_of_copying)
{
    const char *yaml = FAST_NODES(2) ONE_SHARD "workload: [{data: a, reads: 130mb}]\nduration: 30s\n";
    expect_run(yaml, "peak_slowdown=1 slow_time=0 unserved_bytes=900mb");
    expect_run_with(yaml, "events=[{at: 9s, move: {data: a, shard: 0, from: n-1, to: n-2}}]",
                    "peak_slowdown=3 slow_time=20 unserved_bytes=900mb");
}

Test(latency, an_idle_node_counts_once_it_serves_a_copy)
{
    /* The copy fills n-2's disk, and takes a tenth of n-1's. */
    const char *yaml = FAST_NODES(1) "  - {name: n-2, like: n, disk: {write: 10mb}}\n" ONE_SHARD MOVE;
    expect_run(yaml, "peak_slowdown=1.105263 slow_time=0");
    expect_run_with(yaml, "data.+={name: b, copies: 1, shard_size: 1mb, placement: [[n-2]]}",
                    "peak_slowdown=3 slow_time=100");
}

Test(latency, a_flow_that_speeds_up_is_felt_on_a_node_where_nothing_else_changed)
{
    /* Two copies share n-1's rate limit for 20 s. Then the large one fills n-3's disk for as long. */
    expect_run_with(FAST_NODES(3) "  - {name: big, like: n, disk: {read: 10gb}}\n"
                                  "data: [{name: a, shards: 3, copies: 1, shard_size: [1000mb, 3000mb, 1mb],"
                                  " placement: [[big], [big], [n-3]]}]\nevents:\n"
                                  "- {at: 9s, move: {data: a, shard: 0, from: big, to: n-2}}\n"
                                  "- {at: 9s, move: {data: a, shard: 1, from: big, to: n-3}}",
                    RATE "100mb", "peak_slowdown=3 slow_time=20");
}

Test(latency, follows_the_load_and_ignores_a_stalled_copy)
{
    const char *yaml = FAST_NODES(2) ONE_SHARD MOVE "- {at: 20s, workload: {data: a, reads: 80mb}}\n"
                                                    "- {at: 30s, partition: {nodes: n-2}}\nduration: 40s";
    expect_run_with(yaml, RATE "20mb", "peak_slowdown=3 slow_time=10");
}

Test(latency, a_force_merge_is_no_copying)
{
    const char *yaml = FAST_NODES(2) ONE_SHARD "duration: 20s\nevents:\n- {at: 10s, force_merge: {data: a}}\n";
    expect_run(yaml, "peak_disk_io=1 peak_slowdown=1");
    /* Three chunks at the disk, in place of the merge's one. */
    expect_run_with(yaml, "events.+={at: 9s, move: {data: a, shard: 0, from: n-1, to: n-2}}", "peak_slowdown=2");
}

Test(latency, the_series_has_it_while_the_copy_flows)
{
    g_autoptr(Record) record = simulate(FAST_NODES(2) ONE_SHARD READS MOVE "duration: 1000s");
    for (guint i = 1; i < record->samples->len; i++) {
        const Sample *sample = &g_array_index(record->samples, Sample, i);
        bool flows = sample->time_s > 10 && sample[-1].time_s < 30;
        cr_assert_float_eq(sample->slowdown, flows ? 3 : 1, 1e-6, "at %g s", sample->time_s);
    }
}

Test(latency, rises_with_the_store_limit)
{
    const char *yaml = "system: pd\nnodes: [{name: n, count: 4, disk: {read: 200mb, write: 200mb}}]\n"
                       "data: [{name: a, shards: 200, shard_size: 96mb}]\n"
                       "workload: [{data: a, reads: 100mb, writes: 40mb, growth: 0}]\n"
                       "events: [{at: 1m, drain: {nodes: n-4}}]";
    const char *const limits[] = { "schedule.store-limit=5", "schedule.store-limit=15", "schedule.store-limit=60" };
    double before = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(Scenario) scenario = scenario_from(yaml, (const char *[]){ limits[i], NULL });
        g_autoptr(Record) record = simulate_scenario(scenario, 1);
        cr_expect_gt(record->totals.peak_slowdown, before + 0.05, "%s", limits[i]);
        before = record->totals.peak_slowdown;
    }
}
