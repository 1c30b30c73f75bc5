/* What becomes of a lost node's copies, and of the node when it returns. A shard takes 100 s to copy. */
#include "tests/elasticsearch/claims.h"

#define CLUSTER                                                                                                        \
    "nodes: [{name: n, count: 4}]\n"                                                                                   \
    "data: [{name: d, shard_size: 4000mb, placement: [[n-1, n-2]]}]\n"
#define WRITES "workload=[{data: d, writes: 100kb}]"
#define DELAY "index.unassigned.node_left.delayed_timeout="
static const char fails[] = CLUSTER "events: [{at: 100s, fail: {nodes: n-2}}]\n";

Test(node_loss, a_replica_is_rebuilt_after_the_delay)
{
    const Record *run = RUN(fails);
    assert_near(first_move(run, MOVE_REBUILD)->start_s, 160, 0.01);
    assert_says(first_move(run, MOVE_REBUILD)->reason, "lost with n-2");
    assert_near(run->totals.recovery_s, 160, 1);
    assert_near(first_move(RUN(fails, DELAY "0"), MOVE_REBUILD)->start_s, 100, 0.01);
}

Test(node_loss, the_delay_follows_the_setting_as_it_is_now)
{
    const Record *run = RUN(CLUSTER "events: [{at: 100s, fail: {nodes: n-2}},\n"
                                    "  {at: 130s, set: {settings: {index.unassigned.node_left.delayed_timeout: 5m}}}]");
    assert_near(first_move(run, MOVE_REBUILD)->start_s, 400, 0.01);
}

Test(node_loss, promotion_is_instant_and_the_lost_copy_becomes_a_delayed_replica)
{
    const Record *run = RUN(fails, "events.0.fail.nodes=n-1");
    assert_near(first_move(run, MOVE_LEADER)->end_s, 100, 0);
    assert_says(first_move(run, MOVE_LEADER)->reason, "promoted: the primary was lost with n-1");
    assert_near(run->totals.unavailable_s, 0, 0);
    assert_near(first_move(run, MOVE_REBUILD)->start_s, 160, 0.01);
}

Test(node_loss, promotion_prefers_the_newest_version)
{
    const char *yaml = "nodes: [{name: n, count: 3, labels: {_version: [2.9.0, 2.9.0, 2.10.0]}}]\n"
                       "data: [{name: d, count: 8, copies: 3, placement: [[n-1, n-2, n-3]]}]\n"
                       "events: [{at: 1m, fail: {nodes: n-1}}]\n";
    assert_count(final_node(RUN(yaml), "n-3")->leaders, 8);
}

#define EIGHT_ALIKE                                                                                                    \
    "nodes: [{name: n, count: 3}]\n"                                                                                   \
    "data: [{name: d, count: 8, copies: 3, placement: [[n-1, n-2, n-3]]}]\n"

Test(node_loss, among_equals_one_node_wins_every_promotion)
{
    const Record *run = RUN(EIGHT_ALIKE "events: [{at: 1m, fail: {nodes: n-1}}]");
    assert_count(MAX(final_node(run, "n-2")->leaders, final_node(run, "n-3")->leaders), 8);
}

Test(node_loss, fewer_replicas_empty_the_same_node_whichever_is_excluded)
{
    const char *yaml = EIGHT_ALIKE "events: [{at: 1m, set: {settings: {index.number_of_replicas: 1}}}]";
    uint64_t one = RUN(yaml, NO_REBALANCE, ALLOCATION "exclude._name=n-2")->totals.moves;
    uint64_t other = RUN(yaml, NO_REBALANCE, ALLOCATION "exclude._name=n-3")->totals.moves;
    assert_count(MIN(one, other), 0);
    assert_count(MAX(one, other), 8);
}

Test(node_loss, below_its_range_an_expanding_index_keeps_its_replicas)
{
    const char *yaml = EIGHT_ALIKE "events: [{at: 1m, fail: {nodes: [n-2, n-3]}}]";
    assert_count(RUN(yaml, "index.auto_expand_replicas=1-2")->totals.unassigned_copies, 16);
    assert_count(RUN(yaml, "index.auto_expand_replicas=0-2")->totals.unassigned_copies, 0);
}

/* When n-2 returns, `first` is being rebuilt on n-3. Opening a copy takes 100 s, and n-2 opens one at a time. */
Test(node_loss, a_cancelled_rebuild_queues_behind_other_replicas)
{
    const Record *run =
        RUN("nodes: [{name: n, count: 3}]\n"
            "duration: 300s\n"
            "data: [{name: first, shard_size: 4000mb, placement: [[n-1, n-2]], settings: {index.priority: 5}},\n"
            "       {name: second, shard_size: 4000mb, placement: [[n-1, n-2]]}]\n"
            "events: [{at: 100s, fail: {nodes: n-2, for: 80s}}]",
            NO_REBALANCE, ALLOCATION "node_concurrent_incoming_recoveries=1", "model.recovery.local_time=100s");
    cr_assert(holds_copy(run, "second", 0, "n-2") && !holds_copy(run, "first", 0, "n-2"));
}

static const char moving[] = CLUSTER "events: [{at: 10s, move: {data: d, shard: 0, from: n-2, to: n-3}},\n"
                                     "         {at: 60s, fail: {nodes: n-3}}]\n";

Test(node_loss, of_a_relocations_target_leaves_nothing_missing)
{
    const Record *run = RUN(moving);
    cr_assert(holds_copy(run, "d", 0, "n-2") && run->totals.recovery_s == 0);
    assert_near(run->totals.cancelled_bytes / GB, 2000 / 1024.0, 0.02);
}

Test(node_loss, of_a_moving_replica_lets_its_target_carry_on)
{
    const Record *run = RUN(moving, "events.1.fail.nodes=n-2");
    assert_near(first_move(run, MOVE_REBUILD)->end_s, 110, 1);
    cr_assert(holds_copy(run, "d", 0, "n-3") && run->totals.cancelled_bytes == 0);
}

Test(node_loss, of_a_primary_cancels_the_shards_relocations)
{
    const Record *run = RUN(moving, "events.1.fail.nodes=n-1");
    assert_near(first_move(run, MOVE_CANCELLED)->end_s, 60, 0);
    cr_assert(final_node(run, "n-2")->leaders == 1 && run->totals.moves == 0);
    run = RUN(moving, "events.1.fail.nodes=n-1", "events.0.move.from=n-1");
    assert_near(first_move(run, MOVE_CANCELLED)->end_s, 60, 0);
    cr_assert(final_node(run, "n-2")->leaders == 1 && run->totals.moves == 0);
}

Test(node_loss, of_a_primary_restarts_a_rebuild_without_delay)
{
    const Record *run = RUN(fails, "data.d.copies=3", "events.0.fail.nodes=n-1", "events.0.at=50s");
    assert_near(first_move(run, MOVE_REBUILD)->start_s, 50, 0.01);
    assert_says(first_move(run, MOVE_REBUILD)->reason, "its primary was lost while it recovered");
    assert_near(nth_move(run, MOVE_REBUILD, 1)->start_s, 110, 0.01);
}

Test(node_loss, a_new_primary_is_placed_again_at_once)
{
    const Record *run = RUN("nodes: [{name: n, count: 2}]\nduration: 61s\n"
                            "events: [{at: 60s, create_data: {name: d, shards: 2, copies: 1}},\n"
                            "         {at: 60.1s, fail: {nodes: n-1}}]\n");
    assert_count(final_node(run, "n-2")->leaders, 2);
}

Test(node_loss, a_shard_without_a_copy_is_never_made_anew)
{
    const Record *run = RUN(fails, "events.0.fail.nodes=[n-1, n-2]");
    cr_assert(run->totals.lost_shards == 1 && run->placement->len == 0);
    assert_says(finding(run), "no node that is up has an in-sync copy");
}

Test(detection, silence_takes_32_to_33_seconds_and_the_delay_starts_then)
{
    const char *yaml = CLUSTER "events: [{at: 100s, partition: {nodes: n-1}}]\n";
    const Record *run = RUN(yaml);
    double removed_s = find_mark(run, LOG_NOTICE, "n-1 has not answered")->time_s;
    assert_near(removed_s, 132.5, 0.5);
    assert_near(run->totals.unavailable_s, removed_s - 100, 1e-6);
    assert_near(first_move(run, MOVE_REBUILD)->start_s, removed_s + 60, 0.01);

    run = RUN(yaml, "cluster.fault_detection.follower_check.retry_count=5",
              "cluster.fault_detection.follower_check.timeout=2s");
    assert_near(run->totals.unavailable_s, 14.5, 0.5);
    run = RUN(yaml, "events.0.partition.for=30s");
    cr_assert(run->moves->len == 0 && final_node(run, "n-1")->leaders == 1);
}

Test(detection, a_silent_node_is_still_chosen_as_a_target)
{
    const Record *run = RUN(CLUSTER "events: [{at: 100s, partition: {nodes: [n-3, n-4]}},\n"
                                    "  {at: 110s, set: {settings: {index.number_of_replicas: 2}}}]\n");
    assert_near(first_move(run, MOVE_CANCELLED)->start_s, 110, 0.01);
}

Test(coming_back, within_the_delay_costs_no_copying)
{
    const Record *run = RUN(fails, "events.0.fail.for=30s", "events.0.fail.nodes=n-1");
    assert_near(run->totals.recovery_s, 30, 0.5);
    cr_assert(run->totals.rebuilds == 0 && holds_copy(run, "d", 0, "n-1"));
    assert_count(final_node(run, "n-1")->leaders, 0);
}

Test(coming_back, replays_missed_writes_outside_the_rate_limit)
{
    const Record *run =
        RUN(fails, "events.0.fail.for=50s", "workload=[{data: d, writes: 5mb}]", RECOVERY_RATE_KEY "=1kb");
    assert_count(run->totals.rebuilds, 0);
    assert_near(run->totals.recovery_s, 50 + 250.0 / 25, 1);
}

Test(coming_back, without_a_lease_copies_the_files)
{
    const Record *run = RUN(fails, "events.0.fail.for=50s", WRITES, "index.soft_deletes.retention_lease.period=30s");
    assert_near(first_move(run, MOVE_REBUILD)->start_s, 150, 0.01);
    run = RUN(fails, "events.0.fail.for=50s", "workload=[{data: d, writes: 50mb, growth: 0}]");
    assert_count(run->totals.rebuilds, 1);
    run = RUN(fails, "events.0.fail.for=50s", "events.0.fail.wipe=true");
    assert_near(first_move(run, MOVE_REBUILD)->start_s, 160, 0.01);
}

Test(coming_back, cancels_a_rebuild_only_if_the_shard_took_no_writes)
{
    const Record *run = RUN(fails, "events.0.fail.for=90s");
    assert_near(first_move(run, MOVE_CANCELLED)->end_s, 190, 0.01);
    cr_assert(run->totals.rebuilds == 0 && holds_copy(run, "d", 0, "n-2"));
    run = RUN(fails, "events.0.fail.for=90s", WRITES);
    cr_assert(run->totals.rebuilds == 1 && run->totals.cancelled_bytes == 0);
    assert_near(final_node(run, "n-2")->disk_used_bytes, 0, 1);
}

Test(coming_back, old_data_stays_until_every_copy_has_started)
{
    const Record *run = RUN(fails, "events.0.fail.for=90s", WRITES, "duration=250s");
    cr_assert_gt(final_node(run, "n-2")->disk_used_bytes, 3.9 * GB);
    run = RUN(fails, "events.0.fail.for=10m");
    assert_near(final_node(run, "n-2")->disk_used_bytes, 0, 1);
}

Test(coming_back, a_replica_obeys_enable_but_a_primary_is_forced)
{
    const Record *run = RUN(fails, "events.0.fail.nodes=[n-1, n-2]", "events.0.fail.for=30s", ALLOCATION "enable=none");
    assert_near(run->totals.unavailable_s, 30, 0.5);
    assert_says(finding(run), "A replica of d/0 can go nowhere: enable rules out 4 nodes");
}

Test(coming_back, a_copy_that_missed_writes_cannot_be_the_primary)
{
    const char *yaml = CLUSTER "events: [{at: 100s, fail: {nodes: n-2, for: 40s}}, {at: 120s, fail: {nodes: n-1}}]\n";
    assert_count(final_node(RUN(yaml), "n-2")->leaders, 1);
    assert_says(finding(RUN(yaml, WRITES)), "no node that is up has an in-sync copy");
}

Test(coming_back, a_restart_marker_lengthens_the_delay)
{
    const RecordMove *rebuild = first_move(RUN(fails, E7, "model.shutdown.n-2.type=restart"), MOVE_REBUILD);
    assert_near(rebuild->start_s, 400, 0.01);
    assert_says(rebuild->reason, "lost in the restart of n-2");
    const Record *run = RUN(fails, E7, "model.shutdown.n-2.type=restart", "model.shutdown.n-2.allocation_delay=10s");
    assert_near(first_move(run, MOVE_REBUILD)->start_s, 160, 0.01);
}
