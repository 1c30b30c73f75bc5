/* What is easy to get wrong about PD's repairs. */
#include "tests/pd/scene.h"

#define LOSE_3 "{at: 1m, fail: {nodes: n-3}}"
#define DRAIN_3 "{at: 1m, drain: {nodes: n-3}}"
#define LIMIT(name) "schedule." name "-schedule-limit="

static double span_s(const Record *record, MoveKind kind, uint32_t count)
{
    return scene_move(record, kind, count - 1)->start_s - scene_move(record, kind, 0)->start_s;
}

Test(pitfalls, repair_needs_the_stores_silence_and_the_leaders_report)
{
    const Record *record = PLAY("rebuilds=1", .events = LOSE_3);
    expect_between(scene_move(record, MOVE_REBUILD, 0)->start_s, 1850, 1861);
    record = PLAY("rebuilds=1", .events = LOSE_3,
                  .set = "schedule.max-store-down-time=1m; raftstore.hibernate-regions=false");
    expect_between(scene_move(record, MOVE_REBUILD, 0)->start_s, 660, 721);
}

Test(pitfalls, a_dead_stores_bucket_caps_a_rebuild_at_75_a_minute_but_not_a_drain)
{
    const Record *record = PLAY("rebuilds=80", .stores = 23, .regions = 80, .size = "21mb", .events = LOSE_3);
    expect_between(span_s(record, MOVE_REBUILD, 80), 59, 61);
    record = PLAY("moves=80", .stores = 23, .regions = 80, .size = "21mb", .events = DRAIN_3);
    expect_between(span_s(record, MOVE_RELOCATION, 80), 8, 16);
}

Test(pitfalls, a_bucket_holds_one_token_and_the_filters_want_it_whole)
{
    const Record *record = PLAY("moves=6", .regions = 6, .events = DRAIN_3);
    expect_between(span_s(record, MOVE_RELOCATION, 6), 19.9, 20.1);
    record = PLAY("moves=6", .regions = 6, .size = "10mb", .events = DRAIN_3);
    expect_between(span_s(record, MOVE_RELOCATION, 6), 3.9, 4.1);
}

Test(pitfalls, a_checker_waits_for_the_best_isolated_store_and_never_passes_the_isolation_level)
{
    Scene scene = { .node = "labels: {zone: [a, b, c, a]}",
                    .row = "n-1, n-2",
                    .events = "{at: 0, fail: {nodes: n-3}}, {at: 1m, set: {settings: {replication.max-replicas: 3}}}",
                    .set = "replication.max-replicas=2; replication.location-labels=zone" };
    expect_between(scene_move(scene_play(scene, "n-4.copies=1"), MOVE_REBUILD, 0)->start_s, 1800, 1811);
    scene.set = "replication.max-replicas=2; replication.location-labels=zone; replication.isolation-level=zone";
    expect_mark(scene_play(scene, "outcome=stuck rebuilds=0"), LOG_FINDING, "1 is ruled out by the isolation level");
}

Test(pitfalls, low_space_spares_stores_with_few_regions_and_only_checkers_test_it)
{
    Scene scene = { .stores = 3, .regions = 120, .size = "2mb", .events = DRAIN_3 };
    scene.others = "{name: full, disk: {capacity: 100gb, used: 85gb}}";
    expect_mark(scene_play(scene, "outcome=stuck full.copies=100"), LOG_FINDING, "schedule.low-space-ratio");
    scene.others = "{name: full, disk: {capacity: 100gb, used: 93gb}}";
    scene_play(scene, "outcome=stuck full.copies=0");
    const Record *record = PLAY("rebuilds=0", .stores = 3, .node = "disk: {capacity: 100gb, used: 95gb}", .regions = 6,
                                .others = scene.others, .set = LIMIT("region") "1; duration=1m");
    cr_expect_gt(final_node(record, "full")->copies, 0);
}

Test(pitfalls, score_v2_is_not_disk_use)
{
    Scene scene = { .stores = 2, .row = "n-1, n-2, null", .size = "1mb" };
    scene.others = "{name: small, disk: {capacity: 49gb, used: 1mb}}, {name: large, disk: {capacity: 4tb, used: 2tb}}";
    scene_play(scene, "small.copies=0 large.copies=1");
    const Record *record = PLAY("rebuilds=132", .stores = 2, .row = "n-1, n-2, null", .regions = 132, .size = "2mb",
                                .others = "{name: small, disk: {capacity: 200gb, used: 1mb}},"
                                          "{name: large, disk: {capacity: 4tb, used: 1mb}}",
                                .set = "schedule.store-limit=100000; schedule.replica-schedule-limit=1");
    expect_between((double)final_node(record, "large")->copies / final_node(record, "small")->copies, 2.2, 2.4);
}

Test(pitfalls, an_operator_counts_against_one_limit_only)
{
    PLAY("moves=1 leader_transfers=1", .row = "n-3, n-1, n-2", .events = DRAIN_3);
    PLAY("n-4.copies=1 n-3.copies=1", .row = "n-1, n-2, n-3, n-4", .set = LIMIT("replica") "0");
    PLAY("n-4.copies=0", .row = "n-1, n-2, n-3, n-4");
}

Test(pitfalls, a_merge_counts_twice)
{
    Scene scene = { .regions = 8, .size = "5mb" };
    scene.set = LIMIT("merge") "2; model.raft.step-time=10s; duration=1h15s";
    scene_play(scene, "merges=1");
    scene.set = LIMIT("merge") "4; model.raft.step-time=10s; duration=1h15s";
    scene_play(scene, "merges=2");
}

Test(pitfalls, the_leader_sends_and_one_limiter_covers_building_and_receiving)
{
    const char *rate = "server.snap-io-max-bytes-per-sec=10mb";
    const RecordMove *move = scene_move(PLAY("moves=1", .events = DRAIN_3, .set = rate), MOVE_RELOCATION, 0);
    cr_expect(move->from == 2 && move->sender == 0);
    expect_between(move->end_s - move->start_s, 20, 20.5);
    /* n-4 builds the second snapshot while it receives the first. */
    const Record *record = PLAY("moves=3", .stores = 5, .regions = 2, .set = rate,
                                .events = "{at: 0, move: {data: t, shard: 1, from: n-2, to: n-4}},"
                                          "{at: 1m, set: {settings: {schedule.leader-schedule-limit: 1,"
                                          "  schedulers.evict-leader-scheduler.stores: [n-1, n-2, n-3]}}},"
                                          "{at: 100s, move: {data: t, shard: 0, from: n-2, to: n-4}},"
                                          "{at: 110s, move: {data: t, shard: 1, from: n-3, to: n-5}}");
    move = scene_move(record, MOVE_RELOCATION, 1);
    expect_between(move->end_s - move->start_s, 30, 30.5);
}

Test(pitfalls, orphans_go_by_age_and_the_replica_checkers_extra_peers_by_score)
{
    Scene scene = { .stores = 3, .others = "{name: small, disk: {capacity: 100gb}}", .row = "n-1, small, n-2, n-3" };
    scene_play(scene, "small.copies=1 n-3.copies=0");
    scene.set = "replication.enable-placement-rules=false";
    scene_play(scene, "small.copies=0 n-3.copies=1");
}

Test(pitfalls, elections_are_random_and_a_move_hands_over_to_the_lowest_store)
{
    const Record *record = PLAY("leader_transfers=0", .regions = 60, .events = "{at: 1m, fail: {nodes: n-1, for: 5m}}");
    expect_between(final_node(record, "n-2")->leaders, 15, 45);
    cr_expect_eq(final_node(record, "n-1")->leaders, 0);
    PLAY("leader_transfers=1 n-2.leaders=1", .row = "n-4, n-3, n-2",
         .events = "{at: 1m, move: {data: t, shard: 0, from: n-4, to: n-1}}");
}
