/* How many recoveries run at once, in what order, and how fast. A shard takes 100 s to copy at the default rate. */
#include "tests/elasticsearch/claims.h"

#define NODES "nodes: [{name: n, count: 4}]\n"
#define SIX(row) "{name: d, count: 6, shard_size: 4000mb, placement: [" row "]}"
static const char lacks_replicas[] = NODES "data: [" SIX("[n-1, null]") "]\n";

Test(throttling, limits_each_direction)
{
    const Record *run = RUN(lacks_replicas);
    assert_count(begun_by(run, MOVE_REBUILD, 1), 2);
    assert_says(g_array_index(run->holds, Tally, 0).name, "node_concurrent_recoveries");
    assert_count(begun_by(RUN(lacks_replicas, ALLOCATION "node_concurrent_recoveries=5"), MOVE_REBUILD, 1), 5);
    run = RUN(lacks_replicas, ALLOCATION "node_concurrent_outgoing_recoveries=9",
              ALLOCATION "node_concurrent_incoming_recoveries=1");
    assert_count(begun_by(run, MOVE_REBUILD, 1), 3);
    assert_says(g_array_index(run->holds, Tally, 0).name, "node_concurrent_incoming_recoveries");
}

Test(throttling, a_moving_replica_uses_the_primarys_slot_and_bandwidth)
{
    const Record *run = RUN("nodes: [{name: n, count: 6}]\n"
                            "data: [{name: d, count: 2, shard_size: 4000mb, placement: [[n-1, n-3], [n-2, n-3]]}]\n",
                            ALLOCATION "exclude._name=n-3", NO_REBALANCE);
    assert_count(begun_by(run, MOVE_RELOCATION, 1), 4);
    assert_near(final_node(run, "n-3")->sent_bytes, 0, 0);
}

Test(throttling, forced_moves_pass_the_rebalance_limit_but_use_it_up)
{
    const char *yaml = "nodes: [{name: n, count: 6}]\n"
                       "data: [{name: d, copies: 1, shard_size: 4000mb, placement: [[n-1], [n-1], [n-2], [n-2]]},\n"
                       "       {name: e, copies: 1, shard_size: 1gb, placement: [[n-3], [n-3], [n-3], [n-3]]}]\n";
    assert_count(begun_by(RUN(yaml), MOVE_RELOCATION, 1), 2);
    const Record *run = RUN(yaml, ALLOCATION "exclude._name=n-1,n-2");
    assert_count(begun_by(run, MOVE_RELOCATION, 100), 4);
    assert_says(nth_move(run, MOVE_RELOCATION, 4)->reason, "rebalance");
    run = RUN(yaml, ALLOCATION "exclude._name=n-1,n-2", ALLOCATION "cluster_concurrent_recoveries=1");
    assert_count(begun_by(run, MOVE_RELOCATION, 1), 1);
}

Test(throttling, cluster_concurrent_recoveries_counts_relocations_but_holds_up_rebuilds)
{
    assert_count(begun_by(RUN(lacks_replicas, ALLOCATION "cluster_concurrent_recoveries=1"), MOVE_REBUILD, 1), 2);
    const Record *run = RUN(NODES "data: [{name: d, shard_size: 4000mb, copies: 1, placement: [[n-1]]}]\n"
                                  "events: [{at: 10s, set: {settings: {index.number_of_replicas: 1}}}]\n",
                            ALLOCATION "cluster_concurrent_recoveries=1", ALLOCATION "exclude._name=n-1");
    assert_near(first_move(run, MOVE_REBUILD)->start_s, 100, 1);
}

Test(throttling, new_primaries_open_four_at_a_time)
{
    const char *yaml = "nodes: [{name: n}]\nduration: 60.3s\n"
                       "events: [{at: 1m, create_data: {name: d, shards: 20, copies: 1}}]\n";
    assert_count(final_node(RUN(yaml), "n")->copies, 4);
    assert_count(final_node(RUN(yaml, ALLOCATION "node_initial_primaries_recoveries=7"), "n")->copies, 7);
}

/* Two rebuilds take every ordinary slot for 200 s. */
Test(throttling, opensearch_has_a_pool_for_a_new_indexs_replicas)
{
    const char *yaml = "nodes: [{name: n, count: 2}]\nduration: 100s\n"
                       "data: [{name: d, count: 2, shard_size: 4000mb, placement: [[n-1, null]]}]\n"
                       "events: [{at: 10s, create_data: {name: new, shards: 6}}]\n";
    assert_count(RUN(yaml)->placement->len, 2 + 12);
    cr_assert_lt(RUN(yaml, E7)->placement->len, 2 + 12);
    assert_count(RUN(yaml, ALLOCATION "node_initial_replicas_recoveries=0")->placement->len, 2 + 6);
}

Test(recovery, goes_by_priority_and_then_newest_first)
{
    const Record *run = RUN(NODES "data: [{name: urgent, shard_size: 1gb, placement: [[n-1, null]],"
                                  " settings: {index.priority: 2}}, " SIX("[n-1, null]") "]\n",
                            ALLOCATION "node_concurrent_recoveries=1");
    for (uint32_t i = 0; i < 7; i++)
        assert_count(nth_move(run, MOVE_REBUILD, i)->data, i == 0 ? 0 : 7 - i);
}

Test(recovery, more_streams_share_the_same_rate)
{
    const Record *run = RUN(lacks_replicas, ALLOCATION "node_concurrent_recoveries=6");
    assert_near(run->totals.recovery_s, 600, 1);
    cr_assert_str_eq(bottleneck(run), RECOVERY_RATE_KEY);
    assert_near(RUN(lacks_replicas)->totals.recovery_s, 600, 1);
    cr_assert_str_eq(bottleneck(RUN(lacks_replicas, RECOVERY_RATE_KEY "=0")), "disk");
}

Test(recovery, one_limiter_covers_both_directions)
{
    const char *yaml = "nodes: [{name: a}, {name: b}]\n"
                       "data: [{name: d, shard_size: 4000mb, placement: [[a, null], [b, null]]}]\n";
    assert_near(RUN(yaml)->totals.recovery_s, 200, 1);
    assert_near(RUN(yaml, "nodes.b.settings." RECOVERY_RATE_KEY "=10mb")->totals.recovery_s, 800, 1);
    const Record *run = RUN(yaml, "events=[{at: 100s, set: {settings: {" RECOVERY_RATE_KEY ": 400mb}}}]");
    assert_near(run->totals.recovery_s, 110, 1);
}

Test(recovery, begins_again_when_its_primary_has_moved)
{
    const Record *run = RUN(NODES "data: [{name: d, copies: 1, shard_size: 4000mb, placement: [[n-1]]}]\n"
                                  "events: [{at: 50s, set: {settings: {index.number_of_replicas: 1}}}]\n",
                            ALLOCATION "include._name=n-2,n-3");
    const RecordMove *rebuild = first_move(run, MOVE_REBUILD);
    assert_near(rebuild->end_s, first_move(run, MOVE_RELOCATION)->end_s + 100, 1);
    cr_assert(rebuild->sender == first_move(run, MOVE_RELOCATION)->to && run->totals.cancelled_bytes > 0);
}
