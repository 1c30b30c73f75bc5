/* When shards flush, and what their commits mean for a recovery. */
#include "tests/elasticsearch/claims.h"

#define E8 "system=elasticsearch-8"
#define THRESHOLD "index.translog.flush_threshold_size="
#define CLUSTER                                                                                                        \
    "nodes: [{name: n, count: 3}]\n"                                                                                   \
    "data: [{name: d, shard_size: 100mb, placement: [[n-1, n-2]]}]\n"                                                  \
    "workload: [{data: d, writes: 1mb}]\n"                                                                             \
    "settings: {model.flush: true, index.unassigned.node_left.delayed_timeout: 1h, model.segments.overhead: 0,\n"      \
    "  model.recovery.start_delay: 1ms, model.recovery.replay_rate: 1tb, indices.recovery.max_bytes_per_sec: 1mb}\n"
#define FLUSH "set: {settings: {model.flush: true}}"
#define ADD_REPLICA "set: {settings: {index.number_of_replicas: 2}}"
#define PAUSE_WRITES "set: {settings: {index.blocks.write: true}}"

static const char outage[] = CLUSTER "events: [{at: 1s, fail: {nodes: n-2, for: 75s}}]\n";
static const char new_replica[] = CLUSTER "events: [{at: 250s, " ADD_REPLICA "}]\n";

/* Files take a second for each MiB, and the replay takes next to no time. */
static double files_mib(const Record *run)
{
    const RecordMove *rebuild = first_move(run, MOVE_REBUILD);
    return rebuild->end_s - rebuild->start_s;
}

#define assert_files(run, mib) assert_near(files_mib(run), mib, 1)

static Record *run_seed(const char *yaml, const char *const *overrides, uint64_t seed)
{
    g_autoptr(Scenario) scenario = scenario_from(yaml, overrides);
    return simulate_scenario(scenario, seed);
}

Test(leases, opensearch_replays_a_lag_of_three_quarters_if_no_flush_comes)
{
    const Record *run = RUN(outage, "model.recovery.replay_rate=25mb");
    assert_count(run->totals.rebuilds, 0);
    assert_near(run->totals.recovery_s, 75 + 75.0 / 25, 0.5);
    assert_count(RUN(outage, E7)->totals.rebuilds, 0);
}

Test(leases, a_flush_in_the_outage_costs_a_whole_copy)
{
    const char *yaml = CLUSTER "events: [{at: 1s, fail: {nodes: n-2, for: 75s}}, {at: 40s, " FLUSH "}]\n";
    assert_files(RUN(yaml), 140);
    assert_count(RUN(yaml, "events.1.at=5s")->totals.rebuilds, 0);
    assert_count(RUN(yaml, "data.d.shard_size=1gb")->totals.rebuilds, 0);
    assert_files(RUN(outage, THRESHOLD "40mb"), 140);
}

Test(leases, version_8_replays_after_a_short_outage_but_not_after_two_minutes)
{
    assert_count(RUN(outage, E8, "events.0.fail.for=25s")->totals.rebuilds, 0);
    assert_files(RUN(outage, E8, "events.0.fail.for=115s"), 160);
}

/* The share of the seeds on which the returning copy is sent whole. */
static double share_sent_whole(const char *yaml)
{
    enum { SEEDS = 100 };
    double rebuilds = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Record) run = run_seed(yaml, NULL, seed);
        rebuilds += (double)run->totals.rebuilds;
    }
    return rebuilds / SEEDS;
}

Test(leases, are_dropped_only_at_a_sync_every_30_seconds)
{
    assert_near(share_sent_whole(CLUSTER "events: [{at: 1s, fail: {nodes: n-2, for: 49s}}, {at: 40s, " FLUSH "}]\n"),
                1.0 / 3, 0.15);
}

/* The commit has 200 MiB, so a lease may be 20 s old: it is so if the last sync was at most 20 s before the crash. */
Test(leases, date_from_the_last_sync_before_a_crash)
{
    assert_near(share_sent_whole(CLUSTER "events: [{at: 100s, fail: {nodes: n-2, for: 60s}}, {at: 100s, " FLUSH "}]\n"),
                1.0 / 3, 0.15);
    assert_count(
        share_sent_whole(CLUSTER "events: [{at: 100s, partition: {nodes: n-2, for: 90s}}, {at: 110s, " FLUSH "}]\n"),
        0);
}

Test(flushes, only_the_last_commit_passes_the_rate_limit_and_the_rest_is_replayed)
{
    const Record *run = RUN(new_replica);
    assert_files(run, 100);
    assert_near(run->totals.rebuilt_bytes / MIB, 100 + 250 + 100, 1);
    assert_files(RUN(new_replica, THRESHOLD "100mb"), 300);
    assert_files(
        RUN(new_replica, THRESHOLD "100mb", "workload.d.growth=0.5", "index.merge.policy.deletes_pct_allowed=5"),
        200 / 0.95);
}

Test(flushes, version_8_flushes_by_age_and_at_a_hundredth_of_the_disk)
{
    assert_files(RUN(new_replica, E8), 340);
    assert_files(RUN(new_replica, "system=elasticsearch-9", "index.translog.flush_threshold_age=110s"), 320);
    assert_files(RUN(new_replica, E8, "nodes.n.disk.capacity=4500mb"), 325);
    assert_files(RUN(new_replica, E7, "nodes.n.disk.capacity=4500mb"), 100);
}

Test(flushes, a_shard_flushes_once_it_has_been_idle)
{
    const char *yaml = CLUSTER "events: [{at: 50s, " PAUSE_WRITES "}, {at: 340s, " ADD_REPLICA "}]\n";
    assert_files(RUN(yaml), 100);
    assert_files(RUN(yaml, E8), 100);
    assert_files(RUN(yaml, "events.1.at=360s"), 150);
    assert_files(RUN(yaml, INACTIVE_TIME_KEY "=1m"), 150);
    assert_files(RUN(yaml, OS3), 100);
    assert_files(RUN(yaml, OS3, "index.periodic_flush_interval=1m"), 150);
}

Test(flushes, follow_a_force_merge_and_a_move_of_the_primary)
{
    assert_files(RUN(CLUSTER "events: [{at: 50s, force_merge: {data: d}}, {at: 250s, " ADD_REPLICA "}]\n"), 150.7);
    assert_files(RUN(CLUSTER "events: [{at: 50s, move: {data: d, shard: 0, from: n-1, to: n-3}},\n"
                             "  {at: 250s, " ADD_REPLICA "}]\n",
                     NO_REBALANCE),
                 250.5);
}

Test(flushes, a_new_threshold_counts_from_its_event)
{
    assert_files(RUN(CLUSTER "events: [{at: 130s, set: {settings: {index.translog.flush_threshold_size: 100mb}}},\n"
                             "  {at: 250s, " ADD_REPLICA "}]\n"),
                 330);
}

Test(flushes, at_time_0_a_shard_is_anywhere_between_two_and_the_bound_allows_for_it)
{
    enum { SEEDS = 60 };
    const char *yaml = CLUSTER "events: [{at: 0s, fail: {nodes: n-2}}]\n";
    const char *overrides[] = { FLUSH_KEY "=false", THRESHOLD "50mb", "index.unassigned.node_left.delayed_timeout=0",
                                NULL };
    double sum = 0, least = INFINITY, most = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Record) run = run_seed(yaml, overrides, seed);
        assert_near(run->totals.least_recovery_s, run->totals.recovery_s, 1);
        sum += files_mib(run);
        least = fmin(least, files_mib(run));
        most = fmax(most, files_mib(run));
    }
    assert_near(sum / SEEDS, 75, 6);
    assert_near(least, 53, 3);
    assert_near(most, 98, 3);
}

/* Second by second, under a load that changes and pauses. */
Test(flushes, the_closed_form_agrees_with_a_count_of_each_second)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 40; round++) {
        int threshold = g_rand_int_range(random, 20, 90), age = g_rand_int_range(random, 20, 90);
        g_autoptr(GString) yaml = g_string_new(CLUSTER "events:\n");
        int now = 0, written = 0, committed = 0, flushed = 0;
        for (int stretch = 0; stretch < 6; stretch++) {
            bool writes = stretch % 2 == 0;
            g_string_append_printf(yaml, "  - {at: %ds, set: {settings: {index.blocks.write: %s}}}\n", now,
                                   writes ? "false" : "true");
            int start = now;
            for (int end = now + g_rand_int_range(random, 1, 400);; now++, written += writes) {
                if (writes ? written - committed >= threshold || now - flushed >= age
                           : now - start == 300 && written > committed) {
                    committed = written;
                    flushed = now;
                }
                if (now == end)
                    break;
            }
        }
        g_string_append_printf(yaml, "  - {at: %ds, " ADD_REPLICA "}\n", now);
        g_autofree char *by_size = g_strdup_printf(THRESHOLD "%dmb", threshold);
        g_autofree char *by_age = g_strdup_printf("index.translog.flush_threshold_age=%ds", age);
        assert_near(files_mib(RUN(yaml->str, E8, by_size, by_age)), 100 + committed, 0.6);
    }
}
