/* What the figures say of a run that is cut short, stuck, empty of events or has lost data. */
#include "tests/cluster/claims.h"
#include "tests/support/sanitized.h"

/* A rebuild takes 11 s, from 60 s after a failure. */
#define PAIR NODES(3) "}\ndata: [{name: a, shard_size: 1000mb, placement: [[n-1, n-2]]}]\n" PLAIN "events:\n"
#define SINGLE NODES(3) "}\ndata: [{name: a, copies: 1, shard_size: 1000mb, placement: [[n-1]]}]\n" PLAIN
#define MOVE_AT(time, from, to) "  - {at: " time ", move: {data: a, shard: 0, from: " from ", to: " to "}}\n"

TestSuite(endings, .timeout = 600);

Test(endings, a_run_that_still_moves_has_not_settled)
{
    const char *yaml = PAIR MOVE_AT("10s", "n-2", "n-3") MOVE_AT("100s", "n-3", "n-2");
    expect_run(yaml, "settle_time=11 finish_time=101");
    expect_run_with(yaml, "duration=105s", "outcome=moving settle_time=null finish_time=null");
}

Test(endings, a_job_that_is_stuck_is_not_finished)
{
    expect_run_with(PAIR "  - {at: 10s, drain: {nodes: n-2}}", "nodes.n.count=2", "outcome=stuck finish_time=null");
}

Test(endings, a_shard_that_is_gone_is_unreadable_without_end)
{
    const char *yaml = SINGLE "events: [{at: 10s, fail: {nodes: n-1}}]";
    expect_run(yaml, "unavailable_time=null degraded_time=null first_loss_time=10 longest_recovery=0");
    expect_run_with(yaml, "duration=1h", "unavailable_time=3590 degraded_time=3590");
}

Test(endings, a_replica_without_a_place_recovers_without_end)
{
    expect_run_with(PAIR "  - {at: 10s, fail: {nodes: n-2}}", "nodes.n.count=2",
                    "unavailable_time=0 longest_recovery=null data_loss=0 first_loss_time=null");
}

Test(endings, deleting_a_lost_shard_is_no_recovery)
{
    expect_run(SINGLE "events: [{at: 10s, fail: {nodes: n-1}}, {at: 20s, delete_data: {data: a}}]",
               "outcome=settled recovery_time=null lost_shards=0 shards_ever_lost=1 data_loss=1");
}

Test(endings, a_lost_shard_does_not_hide_the_recovery_of_others)
{
    expect_run(NODES(3) "}\ndata:\n  - {name: a, shard_size: 1000mb, placement: [[n-1, n-2]]}\n"
                        "  - {name: b, copies: 1, shard_size: 1mb, placement: [[n-2]]}\n" PLAIN
                        "events: [{at: 10s, fail: {nodes: n-2}}]",
               "lost_shards=1 recovery_time=null longest_recovery=71");
}

Test(endings, full_disks_block_writes_without_end)
{
    expect_run(SINGLE "workload: [{data: a, writes: 1mb}]\nevents: [{at: 10s, fill_disk: {nodes: n-1, to: 100%}}]",
               "write_blocked_time=null unserved_bytes=null");
}

Test(endings, load_at_rest_counts)
{
    expect_run(SINGLE "workload: [{data: a, reads: 50mb}]", "end_time=0 peak_disk_io=50% disk_busy_time=0");
    expect_run(SINGLE "workload: [{data: a, reads: 90mb}]", "disk_busy_time=null unserved_bytes=0");
    expect_run(SINGLE "workload: [{data: a, reads: 200mb}]", "peak_disk_io=1 unserved_bytes=null");
}

Test(endings, so_does_the_busy_part_of_the_day)
{
    expect_run(SINGLE "workload: [{data: a, reads: 60mb, daily: [1, 3]}]",
               "end_time=0 peak_disk_io=90% disk_busy_time=null n-1.read_rate=30mb");
}

Test(endings, writes_to_an_index_without_a_node_are_unserved_after_a_minute)
{
    const char *yaml = SINGLE "events:\n  - {at: 40s, create_data: {name: b, shards: 2, workload: {writes: 1mb}, "
                              "settings: {index.routing.allocation.require._name: nowhere}}}";
    expect_run_with(yaml, "duration=1000s", "unserved_bytes=900mb unavailable_time=900");
    expect_run(yaml, "unserved_bytes=null unavailable_time=null");
}

Test(endings, the_horizon_leaves_room_for_every_timed_event)
{
    expect_run(SINGLE "events: [{at: 90d, fail: {nodes: n-1}}]", "lost_shards=1 skipped_events=0");
    expect_run(PAIR "  - {at: 1d, every: 20d, times: 4, fail: {nodes: n-3, for: 1s}}",
               "outcome=settled end_time=61d1s");
}

Test(endings, events_that_never_happen_are_counted)
{
    expect_run(PAIR "  - {at: 2h, fail: {nodes: n-1}}\n  - {after: settled, fail: {nodes: n-2}}\nduration: 1h",
               "skipped_events=2");
    expect_run_with(PAIR "  - {at: 10s, fail: {nodes: n-1}}\n  - {after: recovered, fail: {nodes: n-2}}",
                    "nodes.n.count=2", "skipped_events=1 lost_shards=0");
    expect_run(PAIR "  - {at: 10s, fail: {nodes: late}}\n  - {at: 20s, add_nodes: {name: late}}", "skipped_events=1");
    expect_run(PAIR "  - {at: 10s, rolling_restart: {nodes: n, down: 10s}}\nduration: 25s", "skipped_events=1");
    expect_run(PAIR "  - {at: 10s, every: 1h, fail: {nodes: n-3, for: 1s}}\nduration: 90m", "skipped_events=0");
}

Test(endings, a_wait_of_days_is_not_stuck)
{
    expect_run_with(PAIR "  - {at: 10s, fail: {nodes: n-2, for: 100d, wipe: true}}\nduration: 1h", "nodes.n.count=2",
                    "outcome=moving");
    expect_run_with(PAIR "  - {at: 10s, fail: {nodes: n-2}}\nduration: 1h",
                    "index.unassigned.node_left.delayed_timeout=5d", "outcome=moving");
}

Test(endings, a_return_that_will_start_a_rebalance_is_a_move_to_come)
{
    expect_run("duration: 1d\nnodes: [{name: n, count: 3}]\ndata: [{name: a, shards: 6, shard_size: 1mb}]\n"
               "events: [{at: 1h, fail: {nodes: n-1, for: 5d}}]",
               "outcome=moving unassigned_copies=0");
}

#define REGION "system: pd\nnodes: [{name: s, count: 3}]\ndata: [{name: t, shards: 1, shard_size: 96mb}]\nevents:\n"

Test(endings, a_majority_that_is_gone_for_good_is_a_loss)
{
    expect_run(REGION "  - {at: 1h, fail: {nodes: [s-1, s-2], for: 1h, wipe: true}}",
               "quorum_lost_shards=1 lost_shards=0 data_loss=1 first_loss_time=1h");
    expect_run(REGION "  - {at: 1h, fail: {nodes: s-1}}\n  - {at: 2h, partition: {nodes: s-2}}\n"
                      "  - {at: 3h, delete_data: {data: t}}",
               "quorum_lost_shards=1 data_loss=1 first_loss_time=2h");
    expect_run(REGION "  - {at: 1h, fail: {nodes: s-1}}\n  - {at: 2h, fail: {nodes: s-2, for: 1h}}",
               "quorum_lost_shards=0 data_loss=0");
}

#define TOO_SMALL                                                                                                      \
    "nodes: [{name: big}, {name: small, disk: {capacity: 100mb}}, {name: far, count: 3}]\n"                            \
    "settings: {cluster.routing.allocation.disk.threshold_enabled: false}\n"                                           \
    "data:\n  - {name: a, copies: 1, shard_size: 1gb, placement: [[big], [big], [big]],\n"                             \
    "     settings: {index.routing.allocation.exclude._name: far*}}\n"

Test(endings, a_cycle_does_not_cut_a_long_copy_short)
{
    expect_run(TOO_SMALL "  - {name: b, copies: 1, shard_size: 500gb, placement: [[far-1]],\n"
                         "     settings: {index.routing.allocation.require._name: far-2}}",
               "outcome=cycling moves=1");
}

Test(endings, a_cycle_does_not_cut_a_delayed_repair_short)
{
    expect_run(TOO_SMALL "  - {name: b, shard_size: 1gb, placement: [[far-1, far-2]], settings: {\n"
                         "     index.routing.allocation.require._name: far*, "
                         "index.unassigned.node_left.delayed_timeout: 3h}}\n"
                         "events: [{at: 0s, set: {settings: {cluster.routing.allocation.allow_rebalance: always}}},\n"
                         "         {at: 1s, fail: {nodes: far-1}}]",
               "outcome=cycling rebuilds=1 unassigned_copies=0");
}

Test(endings, a_random_walk_of_many_shards_is_a_cycle_at_any_late_end)
{
    const char *yaml = "nodes: [{name: n, count: 9}]\nevents: [{at: 10m, add_nodes: {name: new, count: 3}}]\n"
                       "data: [{name: a, count: 30, shards: 5, shard_size: {lognormal: {median: 10gb, sigma: 0.5}}}]\n"
                       "settings: {cluster.routing.allocation.cluster_concurrent_rebalance: 20}\nduration: 10d";
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    for (uint64_t seed = 1; seed <= (SANITIZED ? 1 : 4); seed++) {
        g_autoptr(Record) record = run_scenario(scenario, &(RunOptions){ .seed = seed }, NULL);
        expect_claims(record, "outcome=cycling settle_time=null");
    }
}

Test(endings, the_horizon_leaves_room_for_what_events_and_lifecycles_wait_for)
{
    expect_run(PAIR "  - {at: 10s, fail: {nodes: n-3, for: 45d}}", "outcome=settled n-3.alive=1");
    expect_run(PAIR "  - {at: 10s, create_data: {name: b, keep: 45d}}", "outcome=settled settle_time=0");
    expect_run(NODES(2) "}\ndata: [{name: a, lifecycle: {delete: {min_age: 90d}}}]", "outcome=settled n-1.copies=0");
}

Test(endings, writes_beyond_an_uplink_are_unserved)
{
    expect_run(NODES(2) ", labels: {rack: [a, b]}}\nnetwork: {rack: 1mb}\nduration: 100s\n"
                        "data: [{name: a, workload: {writes: 3mb}}]",
               "unserved_bytes=200mb");
}

Test(endings, growth_that_a_run_leaves_unplayed_is_named)
{
    g_autoptr(Record) record = simulate(SINGLE "workload: [{data: a, writes: 1mb}]");
    cr_expect_not_null(find_mark(record, LOG_FINDING, "fill the disk of n-1 in another 2h 30m"));
}

Test(endings, overtime_lets_a_recovery_end_but_begins_no_event)
{
    g_autoptr(Record) record = simulate(
        "duration: 10m\novertime: 1d\nnodes: [{name: n, count: 4}]\ndata: [{name: d, shards: 4, shard_size: 20gb}]\n"
        "events: [{at: 9m, fail: {nodes: n-1}}, {after: recovered, fail: {nodes: n-2}}, {at: 11m, fail: {nodes: "
        "n-3}}]");
    cr_expect_eq(record->totals.outcome, OUTCOME_SETTLED);
    cr_expect_float_eq(record->totals.end_s, 540 + record->totals.settle_s, 60);
    cr_expect_gt(record->totals.recovery_s, 500);
    cr_expect_eq(record->totals.skipped_events, 2);
}
