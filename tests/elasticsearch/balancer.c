/* Where the weights send copies. */
#include "tests/elasticsearch/claims.h"

/* The weights of the two nodes differ by the difference in their counts. */
Test(balancer, rebalances_past_the_threshold_from_the_highest_shard_number)
{
    const char *yaml = "nodes: [{name: a}, {name: b}]\n"
                       "data: [{name: d, copies: 1, placement: [[a], [a], [a], [a], [b]]}]\n";
    const Record *run = RUN(yaml);
    cr_assert(run->totals.moves == 1 && holds_copy(run, "d", 3, "b"));
    assert_says(first_move(run, MOVE_RELOCATION)->reason, "the weights differ by 3.00, past the threshold of 1");
    assert_count(RUN(yaml, ALLOCATION "balance.threshold=3")->totals.moves, 0);
    assert_count(RUN(yaml, ALLOCATION "balance.threshold=2.99")->totals.moves, 1);
    assert_count(RUN(yaml, ALLOCATION "balance.threshold=0")->totals.moves, 1);
}

Test(balancer, counts_copies_and_not_bytes)
{
    const Record *run = RUN("nodes: [{name: a}, {name: b}]\n"
                            "data: [{name: d, copies: 1, shard_size: [300gb, 300gb, 1mb, 1mb],"
                            " placement: [[a], [a], [b], [b]]}]\n");
    assert_count(run->totals.moves, 0);
}

Test(balancer, only_opensearch_spreads_a_new_index_past_an_empty_node)
{
    const char *yaml = "nodes: [{name: n, count: 3}]\ndata: [{name: old, shards: 60, copies: 1}]\n"
                       "events: [{at: 1m, add_nodes: {name: empty}},\n"
                       "         {at: 2m, create_data: {name: d, shards: 4, copies: 1}}]\n";
    assert_count(final_node(RUN(yaml, NO_REBALANCE), "empty")->copies, 1);
    assert_count(final_node(RUN(yaml, NO_REBALANCE, E7), "empty")->copies, 4);
}

/* `empty` is the lightest for both replicas, and takes one at a time. */
Test(balancer, an_unassigned_copy_waits_for_a_throttled_lighter_node)
{
    const char *yaml = "system: elasticsearch-7\nnodes: [{name: n, count: 2}, {name: empty}]\n"
                       "data: [{name: old, count: 9, placement: [[n-1, n-2]]},\n"
                       "       {name: d, shard_size: 4000mb, placement: [[n-1, null], [n-2, null]]}]\n";
    const Record *run = RUN(yaml, NO_REBALANCE, ALLOCATION "node_concurrent_recoveries=1");
    assert_count(begun_by(run, MOVE_REBUILD, 100), 1);
    assert_count(final_node(run, "empty")->copies, 2);
}

Test(balancer, a_forced_move_passes_a_throttled_node_by)
{
    const char *yaml = "nodes: [{name: n, count: 3}, {name: empty}]\n"
                       "data: [{name: old, count: 9, copies: 1, placement: [[n-3]]},\n"
                       "       {name: d, copies: 1, shard_size: 4000mb, placement: [[n-1], [n-2]]}]\n";
    const Record *run =
        RUN(yaml, NO_REBALANCE, ALLOCATION "node_concurrent_recoveries=1", ALLOCATION "exclude._name=n-1,n-2");
    assert_count(begun_by(run, MOVE_RELOCATION, 1), 2);
    assert_count(final_node(run, "empty")->copies, 1);
}

#define STRATEGY ALLOCATION "shard_movement_strategy="

/* Shard 0's primary and shard 1's replica must leave, and the one target takes one at a time. */
Test(balancer, the_movement_strategy_picks_the_role_that_leaves_first)
{
    const char *yaml = "nodes: [{name: n, count: 3}]\n"
                       "data: [{name: d, shard_size: 1gb, placement: [[n-1, n-2], [n-2, n-1]]}]\n"
                       "settings: {cluster.routing.allocation: {exclude._name: n-1,"
                       " node_concurrent_incoming_recoveries: 1}}\n";
    assert_count(first_move(RUN(yaml), MOVE_RELOCATION)->shard, 0);
    assert_count(first_move(RUN(yaml, STRATEGY "primary_first"), MOVE_RELOCATION)->shard, 0);
    assert_count(first_move(RUN(yaml, STRATEGY "replica_first"), MOVE_RELOCATION)->shard, 1);
}

Test(balancer, under_primary_first_a_throttled_primary_holds_the_replicas_up)
{
    const char *yaml = "nodes: [{name: n, count: 6}]\n"
                       "data: [{name: d, shard_size: 1gb, placement: [[n-1, n-3], [n-1, n-3], [n-2, n-1]]}]\n"
                       "settings: {cluster.routing.allocation: {exclude._name: n-1, node_concurrent_recoveries: 1}}\n";
    assert_count(begun_by(RUN(yaml, NO_REBALANCE), MOVE_RELOCATION, 1), 2);
    assert_count(begun_by(RUN(yaml, NO_REBALANCE, STRATEGY "primary_first"), MOVE_RELOCATION, 1), 1);
    assert_count(begun_by(RUN(yaml, NO_REBALANCE, ALLOCATION "move.primary_first=true"), MOVE_RELOCATION, 1), 1);
}

/* Each index fills every node once, so the next finds all weights equal, and ties go to the same nodes again. */
Test(balancer, indices_that_fit_the_nodes_exactly_put_their_primaries_on_the_same_half)
{
    const char *yaml = "start: fresh\nnodes: [{name: n, count: 4}]\ndata: [{name: d, count: 10, shards: 2}]\n";
    const char *names[] = { "n-1", "n-2", "n-3", "n-4" };
    const Record *run = RUN(yaml);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_count(final_node(run, names[i])->leaders % 10, 0);
    run = RUN(yaml, ALLOCATION "balance.prefer_primary=true");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_count(final_node(run, names[i])->leaders, 5);
}

Test(balancer, primary_balance_moves_primaries_off_a_node_with_an_even_count)
{
    const char *yaml = "nodes: [{name: n, count: 4}]\n"
                       "data: [{name: d, placement: [[n-1, n-3], [n-1, n-4], [n-2, n-3], [n-2, n-4]]}]\n";
    assert_count(RUN(yaml)->totals.moves, 0);
    assert_count(final_node(RUN(yaml, ALLOCATION "balance.prefer_primary=true"), "n-1")->leaders, 1);
    const Record *run =
        RUN(yaml, OS3, ALLOCATION "rebalance.primary.enable=true", ALLOCATION "rebalance.primary.buffer=0");
    assert_count(final_node(run, "n-1")->leaders, 1);
    run = RUN(yaml, OS3, ALLOCATION "rebalance.primary.enable=true", ALLOCATION "rebalance.primary.buffer=0",
              ALLOCATION "primary_constraint.threshold=1");
    assert_count(run->totals.moves, 0);
}
