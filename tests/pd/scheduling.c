/* Operators, checkers, store states and evictions. */
#include "tests/pd/scene.h"

#define MOVE_3_TO_4 "{at: 1m, move: {data: t, shard: 0, from: n-3, to: n-4}}"
#define DRAIN_3 "{at: 1m, drain: {nodes: n-3}}"
#define RULES_OFF "replication.enable-placement-rules=false"
#define MERGES "schedule.merge-schedule-limit=8"
#define EVICTS "schedule.leader-schedule-limit=4; schedule.tolerant-size-ratio=1000"

Test(operators, one_times_out_and_its_learner_is_removed_as_an_orphan)
{
    const Record *record = PLAY("moves=0 n-3.copies=1 n-4.copies=0", .size = "96mb", .events = MOVE_3_TO_4,
                                .set = "server.snap-io-max-bytes-per-sec=10kb");
    expect_between(scene_move(record, MOVE_CANCELLED, 0)->end_s, 60 + 1020, 60 + 1021);
}

Test(operators, one_is_cancelled_when_its_target_goes_down)
{
    const Record *record = PLAY("rebuilds=1 n-4.copies=1", .size = "300mb", .row = "n-1, n-2, null",
                                .node = "labels: {zone: [a, b, c, a]}", .events = "{at: 1s, fail: {nodes: n-3}}",
                                .set = "replication.location-labels=zone; schedule.max-store-down-time=2m; "
                                       "raftstore.max-peer-down-duration=30s");
    expect_between(scene_move(record, MOVE_REBUILD, 0)->start_s, 120, 131);
}

Test(operators, one_gives_way_only_to_a_higher_priority)
{
    const Record *record = PLAY("refused=1 n-5.copies=1 n-4.copies=0", .stores = 4,
                                .others = "{name: n-5, labels: {specialUse: reserved}}",
                                .events = DRAIN_3 ", {at: 61s, move: {data: t, shard: 0, from: n-3, to: n-5}},"
                                                  "{at: 62s, move: {data: t, shard: 0, from: n-2, to: n-5}}");
    expect_mark(record, LOG_REFUSAL, "already has");
}

Test(checkers, both_follow_max_replicas_up_and_down)
{
    const char *const modes[] = { NULL, RULES_OFF };
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        const Record *record = PLAY("rebuilds=8 moves=0", .stores = 5, .regions = 4, .set = modes[i],
                                    .events = "{at: 1m, set: {settings: {replication.max-replicas: 5}}},"
                                              "{after: settled, set: {settings: {replication.max-replicas: 2}}}");
        cr_expect_eq(record->placement->len, 8);
        expect_reason(scene_move(record, MOVE_REBUILD, 0), modes[i] ? "replica-checker" : "rule-checker");
    }
}

Test(checkers, only_the_replica_checker_heeds_its_switches)
{
    PLAY("moves=1", .events = DRAIN_3, .set = "schedule.enable-replace-offline-replica=false");
    const Record *record =
        PLAY("outcome=stuck", .events = DRAIN_3, .set = RULES_OFF "; schedule.enable-replace-offline-replica=false");
    expect_mark(record, LOG_FINDING, "as schedule.enable-replace-offline-replica is false");
}

Test(checkers, both_move_a_peer_to_a_better_location)
{
    Scene scene = { .regions = 5, .node = "labels: {zone: [a, b, b, c]}", .set = "replication.location-labels=zone" };
    scene_play(scene, "moves=5 n-4.copies=5 n-1.copies=5");
    scene.set = "replication.location-labels=zone; " RULES_OFF;
    scene_play(scene, "moves=5 n-4.copies=5 n-1.copies=5");
}

Test(checkers, a_lone_leader_is_drained_to_a_store_that_may_lead)
{
    PLAY("outcome=settled small.copies=1", .stores = 3, .node = "labels: {zone: a}", .row = "n-3", .events = DRAIN_3,
         .others = "{name: small, disk: {capacity: 100gb, used: 60gb}}",
         .set = "replication.max-replicas=1; label-property.reject-leader.zone=a");
    const Record *record = PLAY("outcome=stuck", .node = "labels: {zone: a}", .row = "n-3", .events = DRAIN_3,
                                .set = "replication.max-replicas=1; label-property.reject-leader.zone=a");
    expect_mark(record, LOG_FINDING, "3 are free, but not allowed to take over the lead");
}

Test(checkers, a_drain_waits_behind_a_peer_that_cannot_be_added)
{
    const Record *record =
        PLAY("outcome=stuck moves=0", .node = "labels: {zone: [a, b]}", .row = "n-2, n-3, null", .events = DRAIN_3,
             .set = "replication.location-labels=zone; replication.isolation-level=zone");
    expect_mark(record, LOG_FINDING, "on n-3 until a missing peer has been added");
}

Test(checkers, a_peer_without_room_is_named_in_the_verdict)
{
    const Record *record =
        PLAY("outcome=stuck", .stores = 2, .row = "n-1, n-2, null", .others = "{name: tiny, disk: {capacity: 50mb}}");
    expect_mark(record, LOG_FINDING, "on tiny, whose disk has no room");
}

Test(checkers, small_regions_merge_after_an_hour_and_larger_ones_never)
{
    PLAY("merges=0", .regions = 4, .size = "10mb", .set = MERGES "; duration=59m");
    PLAY("merges=3 n-1.copies=1 n-1.disk_used=40mb", .regions = 4, .size = "10mb", .set = MERGES);
    PLAY("merges=0", .regions = 4, .size = "55mb", .set = MERGES);
}

Test(checkers, a_merge_first_moves_the_source_to_the_targets_stores)
{
    const Record *record = PLAY("merges=1 moves=2 n-4.copies=1", .regions = 2, .size = "[100mb, 10mb]", .set = MERGES,
                                .events = MOVE_3_TO_4);
    expect_reason(scene_move(record, MOVE_RELOCATION, 1), "merge-checker");
}

Test(stores, one_that_is_back_before_it_counts_as_down_keeps_its_peers)
{
    const Record *record = PLAY("rebuilds=0 recovery_time=29m", .events = "{at: 1m, fail: {nodes: n-3, for: 29m}}");
    cr_expect_null(find_mark(record, LOG_NOTICE, "counts as down"));
    record = PLAY("rebuilds=1 n-3.copies=0 n-3.disk_used=0", .events = "{at: 1m, partition: {nodes: n-3, for: 1h}}");
    expect_marks_at(record, "counts as down", "1850");
}

Test(stores, deleting_a_dead_one_starts_its_repair_at_once)
{
    const Record *record =
        PLAY("rebuilds=1", .events = "{at: 1s, fail: {nodes: n-3}}, {at: 1m, drain: {nodes: n-3, remove: false}}");
    expect_between(scene_move(record, MOVE_REBUILD, 0)->start_s, 60, 61);
    expect_marks_at(record, "tombstone", "70");
}

Test(stores, a_drain_is_refused_if_too_few_remain_or_none_may_lead)
{
    expect_mark(PLAY("refused=1", .stores = 3, .events = DRAIN_3), LOG_REFUSAL, "there would be 2 stores");
    expect_mark(PLAY("refused=1", .events = DRAIN_3, .set = "schedulers.evict-leader-scheduler.stores=n-1,n-2,n-4"),
                LOG_REFUSAL, "under evict-leader");
}

Test(evictions, a_named_store_loses_its_leaders_and_keeps_its_peers)
{
    PLAY("leader_transfers=20 n-1.leaders=0 n-1.copies=20", .regions = 20,
         .set = EVICTS "; schedulers.evict-leader-scheduler.stores=n-1");
}

Test(evictions, a_slow_store_loses_its_leaders_only_if_it_is_slow_alone)
{
    const Record *record =
        PLAY("n-1.leaders=0", .regions = 5, .set = EVICTS, .events = "{at: 1s, degrade: {nodes: n-1, disk: 5%}}");
    expect_marks_at(record, "is slow", "70");
    PLAY("n-1.leaders=5", .regions = 5, .set = EVICTS, .events = "{at: 1s, degrade: {nodes: [n-1, n-2], disk: 5%}}");
}

Test(evictions, a_stopping_store_hands_over_first)
{
    const Record *record = PLAY("unavailable_time=0 leader_transfers=5", .regions = 5, .set = EVICTS,
                                .events = "{at: 1m, rolling_restart: {nodes: n-1, down: 1m}}");
    expect_reason(scene_move(record, MOVE_LEADER, 0), "evict-stopping-store");
}

Test(bottleneck, names_the_limit_that_bound)
{
    const char *const rows[][2] = {
        { "schedule.store-limit=1", "schedule.store-limit" },
        { "schedule.store-limit=6000; schedule.replica-schedule-limit=1", "schedule.replica-schedule-limit" },
        { "schedule.store-limit=60; schedule.max-pending-peer-count=1; model.snapshot.overhead=1m",
          "schedule.max-pending-peer-count" },
        { "server.snap-io-max-bytes-per-sec=5mb", "server.snap-io-max-bytes-per-sec" },
        { "nodes.n.nic=100mbit", "nic" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        cr_expect_str_eq(bottleneck(PLAY("moves=20", .regions = 20, .events = DRAIN_3, .set = rows[i][0])), rows[i][1]);
}
