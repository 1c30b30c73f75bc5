/* Nodes that fail, return, join and leave. A whole copy takes 11 s, and a lost replica is waited for 60 s. */
#include "tests/cluster/claims.h"

#define PAIR(count) PLAIN NODES(count) "}\ndata: [{name: a, shard_size: 1000mb, placement: [[n-1, n-2]]}]\nevents:\n"
#define SINGLE PLAIN NODES(3) "}\ndata: [{name: a, copies: 1, shard_size: 1000mb, placement: [[n-1]]}]\nevents:\n"

Test(nodes, a_dead_nodes_copy_is_rebuilt)
{
    expect_run(
        PAIR(3) "  - {at: 10s, fail: {nodes: n-1}}",
        "outcome=settled recovery_time=71 settle_time=71 rebuilds=1 rebuilt_bytes=1000mb moves=0 wasted_moves=0 "
        "leader_transfers=1 unavailable_time=0 n-1.alive=0 n-2.leaders=1 n-3.copies=1 shard_skew=1 leader_skew=2");
}

Test(nodes, a_returning_node_keeps_its_data_unless_wiped)
{
    const char *yaml = PAIR(2) "  - {at: 10s, fail: {nodes: n-2, for: 20s}}";
    expect_run(yaml, "recovery_time=21 rebuilds=0 rebuilt_bytes=0 settle_time=0 n-2.alive=1");
    expect_run_with(yaml, "events.0.fail.wipe=true", "recovery_time=71 rebuilds=1 rebuilt_bytes=1000mb wasted_moves=1");
}

Test(nodes, a_shard_is_lost_with_its_last_copy)
{
    expect_run(
        PAIR(3) "  - {at: 10s, fail: {nodes: [n-1, n-2]}}\nduration: 100s",
        "outcome=stuck lost_shards=1 unassigned_copies=2 recovery_time=null unavailable_time=90 leader_transfers=0");
    expect_run(SINGLE "  - {at: 10s, fail: {nodes: n-1, for: 20s, wipe: true}}", "lost_shards=1 n-1.disk_used=0");
    expect_run(SINGLE "  - {at: 10s, fail: {nodes: n-1, for: 20s}}", "lost_shards=0 unavailable_time=21");
    expect_run(SINGLE "  - {at: 10s, fail: {nodes: n-1, for: 1h}}\nduration: 1m", "lost_shards=0 outcome=moving");
}

Test(nodes, a_copy_that_missed_writes_does_not_save_its_shard)
{
    expect_run(PAIR(2) "  - {at: 10s, fail: {nodes: n-2, for: 20s}}\n  - {at: 20s, fail: {nodes: n-1}}\n"
                       "workload: [{data: a, writes: 1mb}]",
               "lost_shards=1 outcome=stuck");
}

Test(nodes, a_node_is_down_until_the_last_of_its_outages_ends)
{
    expect_run(SINGLE "  - {at: 10s, fail: {nodes: n-1, for: 20s}}\n  - {at: 20s, partition: {nodes: n-1, for: 30s}}",
               "unavailable_time=41");
}

Test(nodes, a_short_partition_only_stalls)
{
    expect_run(SINGLE "  - {at: 10s, move: {data: a, shard: 0, from: n-1, to: n-2}}\n"
                      "  - {at: 15s, partition: {nodes: n-1, for: 7s}}",
               "moves=1 cancelled_bytes=0 settle_time=13 unavailable_time=7 recovery_time=7");
}

Test(nodes, a_crash_cancels_a_transfer)
{
    expect_run(SINGLE "  - {at: 10s, move: {data: a, shard: 0, from: n-1, to: n-2}}\n  - {at: 15s, fail: {nodes: n-2}}",
               "moves=0 moved_bytes=0 cancelled_bytes=400mb n-1.copies=1 n-2.disk_used=0");
}

Test(nodes, a_rolling_restart_recovers_once_for_each_node)
{
    g_autoptr(Record) record = simulate(PAIR(2) "  - {at: 10s, rolling_restart: {nodes: n, down: 20s}}");
    expect_marks_at(record, " restarts", "10 31");
    expect_claims(record, "recovery_time=21 unavailable_time=0 leader_transfers=2 rebuilds=0");
}

Test(nodes, a_rolling_restart_can_pause_instead)
{
    g_autoptr(Record) record = simulate(PAIR(3) "  - {at: 10s, rolling_restart: {nodes: n, down: 20s, wait: 5s}}");
    expect_marks_at(record, " restarts", "10 35 60");
    expect_marks_at(record, " is back", "30 55 80");
}

Test(nodes, a_rolling_restart_follows_its_list)
{
    g_autoptr(Record) record =
        simulate(PAIR(3) "  - {at: 10s, rolling_restart: {nodes: [n-3, n-*], down: 20s, wait: 5s}}");
    expect_marks_at(record, "n-3 restarts", "10");
    expect_marks_at(record, "n-1 restarts", "35");
    expect_marks_at(record, "n-2 restarts", "60");
}

Test(nodes, an_added_node_is_like_its_model_and_takes_a_missing_copy)
{
    expect_run(PAIR(2) "  - {at: 10s, fail: {nodes: n-2}}\n  - {at: 100s, add_nodes: {name: spare, like: n}}",
               "spare.copies=1 spare.disk_capacity=10000mb recovery_time=101 settle_time=11");
}

Test(nodes, a_drained_node_leaves_or_stays_and_counts)
{
    const char *yaml = PAIR(3) "  - {at: 10s, drain: {nodes: n-2}}";
    expect_run(yaml, "moves=1 settle_time=11 recovery_time=0 n-2.alive=0 n-3.copies=1 shard_skew=1");
    expect_run_with(yaml, "events.0.drain.remove=false", "n-2.alive=1 n-2.disk_used=0 shard_skew=1.5 disk_skew=1.5");
    expect_run_with(yaml, "nodes.n.count=2", "outcome=stuck n-2.alive=1 unassigned_copies=0");
}

Test(nodes, events_choose_by_name_label_or_lot)
{
    const char *yaml = PLAIN NODES(4) ", labels: {zone: [a, b]}}\nevents: [{at: 1s, fail: {nodes: {zone: b}}}]";
    expect_run(yaml, "n-1.alive=1 n-2.alive=0 n-3.alive=1 n-4.alive=0");
    expect_run_with(yaml, "events.0.fail.nodes=[n-1, n-4]", "n-1.alive=0 n-2.alive=1 n-3.alive=1 n-4.alive=0");
    unsigned drawn = 0;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        g_autoptr(Scenario) scenario = scenario_from(yaml, (const char *[]){ "events.0.fail.nodes.random=1", NULL });
        g_autoptr(Record) record = simulate_scenario(scenario, seed);
        unsigned down = 0;
        for (unsigned node = 0; node < 4; node++)
            down |= final_node(record, "n-1")[node].presence == PRESENCE_DOWN ? 1U << node : 0;
        cr_expect(down == 2 || down == 8);
        drawn |= down;
    }
    cr_expect_eq(drawn, 2 | 8);
}
