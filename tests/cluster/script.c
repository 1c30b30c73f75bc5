/* When events happen, and how a run ends. A whole copy takes 11 s, and a lost replica is waited for 60 s. */
#include "tests/cluster/claims.h"

#define PAIR PLAIN NODES(4) "}\ndata: [{name: a, shard_size: 1000mb, placement: [[n-1, n-2]]}]\nevents:\n"
#define PROBE "relabel: {nodes: n-1, labels: {probed: yes}}}\n"
#define MOVE(from, to) "move: {data: a, shard: 0, from: " from ", to: " to "}}\n"

static void expect_probes(const char *yaml, const char *times)
{
    g_autoptr(Record) record = simulate(yaml);
    expect_marks_at(record, "relabel: n-1", times);
}

Test(script, events_repeat)
{
    expect_probes(PAIR "  - {at: 10s, every: 1m, times: 3, " PROBE, "10 70 130");
    expect_probes(PAIR "  - {at: 10s, every: 1m, " PROBE "duration: 190s", "10 70 130 190");
    expect_probes(PAIR "  - {at: 50s, " PROBE "  - {at: 20s, " PROBE, "20 50");
}

Test(script, after_recovered_waits_for_the_last_copy)
{
    expect_probes(PAIR "  - {at: 10s, fail: {nodes: n-2}}\n  - {after: recovered, every: 5s, times: 2, " PROBE,
                  "81 86");
    expect_probes(PAIR "  - {at: 10s, fail: {nodes: n-2, for: 1h}}\n  - {after: recovered, " PROBE, "81");
    expect_probes(PAIR "  - {at: 10s, " MOVE("n-2", "n-3") "  - {after: recovered, " PROBE, "10");
    expect_probes(PAIR "  - {at: 10s, every: 5s, times: 3, " PROBE "  - {after: recovered, " PROBE, "10 15 20 20");
    expect_probes(PAIR "  - {at: 10s, rolling_restart: {nodes: [n-1, n-2], down: 20s}}\n  - {after: recovered, " PROBE,
                  "52");
}

Test(script, after_settled_waits_for_moves_and_for_the_end_of_the_event_before)
{
    /* The move ends at 21 s, and the disk snapshot at 30 s could still start another. */
    expect_probes(PAIR "  - {at: 10s, " MOVE("n-2", "n-3") "  - {after: settled, " PROBE, "30");
    expect_probes(PAIR "  - {at: 10s, degrade: {nodes: n-2, nic: 50%, for: 100s}}\n  - {after: settled, " PROBE, "110");
}

Test(script, recovery_time_is_the_longest_stretch_even_when_the_next_begins_at_once)
{
    expect_run(PAIR "  - {at: 10s, fail: {nodes: n-2, for: 30s}}\n  - {after: recovered, fail: {nodes: n-2, for: 5s}}",
               "recovery_time=31");
}

Test(script, an_event_that_cannot_happen_is_a_finding)
{
    g_autoptr(Record) record = simulate(PAIR "  - {at: 10s, fail: {nodes: [n-1, n-2]}}\n  - {after: recovered, " PROBE
                                             "  - {at: 20s, every: 1s, times: 2, delete_data: {data: a}}\n"
                                             "  - {at: 30s, fail: {nodes: {random: 1, name: n-2}}}\n");
    expect_marks_at(record, "delete_data (line 15) found no data", "21");
    expect_marks_at(record, "fail (line 16) found no node", "30");
    g_autoptr(Record) waiting =
        simulate(PAIR "  - {at: 10s, fail: {nodes: [n-1, n-2]}}\n  - {after: recovered, " PROBE);
    cr_expect_not_null(find_mark(waiting, LOG_FINDING, "relabel (line 14) never happened"));
}

Test(script, set_changes_the_cluster_or_its_data)
{
    /* 400 MiB by 15 s, and the rest at 10 MiB/s. */
    expect_run(PAIR "  - {at: 10s, " MOVE(
                   "n-2", "n-3") "  - {at: 15s, set: {settings: {indices.recovery.max_bytes_per_sec: 10mb}}}",
               "settle_time=60");
    expect_run(PAIR "  - {at: 10s, set: {data: a, settings: {number_of_replicas: 2}}}",
               "rebuilds=1 recovery_time=11 wasted_moves=0");
}

Test(script, refused_requests_are_counted_and_the_run_goes_on)
{
    g_autoptr(Record) record =
        simulate(PAIR "  - {at: 1s, " MOVE("n-1", "n-2") "  - {at: 2s, " MOVE("n-3", "n-4") "  - {at: 3s, " MOVE(
            "n-2", "late") "  - {at: 4s, add_nodes: {name: late}}\n  - {at: 5s, " MOVE("n-2", "late"));
    expect_claims(record, "refused=3 moves=1 late.copies=1");
    expect_marks_at(record, "move (line 15) is refused: late has not joined yet", "3");
}

Test(script, wasted_moves_are_those_that_the_last_placement_does_not_need)
{
#define THERE PAIR "  - {at: 10s, " MOVE("n-2", "n-3")
    expect_run(THERE, "moves=1 wasted_moves=0");
    expect_run(THERE "  - {at: 1m, " MOVE("n-3", "n-4"), "moves=2 wasted_moves=1");
    expect_run(THERE "  - {at: 1m, " MOVE("n-3", "n-2"), "moves=2 wasted_moves=2");
    expect_run(THERE "  - {at: 1m, delete_data: {data: a}}", "moves=1 wasted_moves=0");
}

Test(outcomes, a_fixed_duration_is_judged_at_its_end)
{
    const char *yaml = PAIR "  - {at: 10s, fail: {nodes: n-2}}\nduration: 1h";
    expect_run(yaml, "outcome=settled end_time=1h");
    expect_run_with(yaml, "duration=5s", "outcome=settled recovery_time=0");
    expect_run_with(yaml, "duration=30s",
                    "outcome=moving end_time=30 unassigned_copies=1 recovery_time=null rebuilds=0");
    expect_run_with(yaml, "duration=75s", "outcome=moving unassigned_copies=0 recovery_time=null");
    expect_run_with(yaml, "nodes.n.count=2", "outcome=stuck unassigned_copies=1 lost_shards=0");
}

Test(outcomes, a_run_that_ends_in_a_short_partition_is_not_settled)
{
    expect_run(PAIR "  - {at: 10s, partition: {nodes: n-2, for: 10s}}\nduration: 15s",
               "outcome=moving recovery_time=null");
}

Test(outcomes, the_horizon_ends_a_run_that_goes_on)
{
    g_autoptr(Record) record = simulate(PAIR "  - {at: 10s, " MOVE("n-2", "n-3") "horizon: 15s");
    expect_claims(record, "outcome=moving end_time=15");
    expect_marks_at(record, "reached its horizon of 15s", "15");
    expect_run(PAIR "  - {at: 10s, every: 1h, " PROBE, "outcome=moving end_time=30d10s settle_time=null");
}

Test(outcomes, moves_that_keep_coming_back_are_a_cycle)
{
    /* Without watermarks, rebalancing tries for ever to fill a disk that is too small. */
    const char *yaml = "nodes: [{name: big}, {name: small, disk: {capacity: 100mb}}]\n"
                       "data: [{name: a, copies: 1, shard_size: 1gb, placement: [[big], [big], [big]]}]\n"
                       "settings: {cluster.routing.allocation.disk.threshold_enabled: false}\n";
    g_autoptr(Record) record = simulate(yaml);
    expect_claims(record, "outcome=cycling moves=0");
    cr_expect_not_null(find_mark(record, LOG_FINDING, "moved or tried to move 1000 times"));
    expect_run_with(yaml, "duration=1h", "outcome=cycling end_time=1h");
}

Test(outcomes, moves_that_events_cause_are_no_cycle)
{
    expect_run(PAIR "  - {at: 0s, every: 24s, times: 30, " MOVE(
                   "n-2", "n-3") "  - {at: 12s, every: 24s, times: 30, " MOVE("n-3", "n-2"),
               "outcome=settled moves=60");
}
