/* Splits, elections, and what a store needs when it returns. */
#include "tests/pd/scene.h"

#define AWAKE "raftstore.hibernate-regions=false"

Test(splits, a_region_is_cut_at_one_and_a_half_times_the_split_size)
{
    PLAY("splits=0", .size = "383mb");
    PLAY("splits=1 n-1.copies=2 n-1.disk_used=384mb moves=0", .size = "384mb");
    PLAY("splits=3 n-1.leaders=4", .size = "1gb");
}

Test(splits, reads_are_halved_until_under_the_threshold)
{
    PLAY("splits=0", .load = "reads: 2mb");
    PLAY("splits=3", .load = "reads: 10mb");
}

Test(splits, reads_that_a_phase_adds_have_the_tables_request_size)
{
    Scene scene = { .table = "lifecycle: {warm: {min_age: 1m, reads: 10mb}}", .set = "duration=1h" };
    scene.load = "writes: 1kb, request_size: 64kb";
    scene_play(scene, "splits=0 n-1.read_rate=10mb");
    scene.load = "writes: 1kb";
    scene_play(scene, "splits=3");
}

Test(splits, sequential_writes_grow_only_the_last_region)
{
    PLAY("splits=0", .regions = 10, .load = "writes: 1mb", .set = "duration=1000s");
    const Record *record =
        PLAY("splits=3", .regions = 10, .load = "writes: 1mb, keys: sequential", .set = "duration=1000s");
    expect_mark(record, LOG_FINDING, "the end of a sequential key range");
}

Test(splits, none_divides_one_hot_key_and_the_verdict_says_so)
{
    const Record *record = PLAY("splits=0", .regions = 4, .set = "duration=20m",
                                .events = "{at: 1m, hot_keys: {data: t, shards: [2], reads: 100mb}}");
    expect_mark(record, LOG_FINDING, "t/2 takes 100 MiB/s on one hot key");
}

Test(elections, take_10_to_20_seconds_unless_the_region_sleeps)
{
    const char *crash = "{at: 1m, fail: {nodes: n-1}}";
    expect_between(PLAY("rebuilds=1", .events = crash, .set = AWAKE)->totals.unavailable_s, 10, 20);
    expect_between(PLAY("rebuilds=1", .events = crash)->totals.unavailable_s, 2, 12);
    expect_between(PLAY("rebuilds=1", .events = "{at: 1m, partition: {nodes: n-1}}")->totals.unavailable_s, 600, 900);
}

Test(elections, a_region_without_quorum_waits_for_it_and_is_not_repaired)
{
    const Record *record =
        PLAY("outcome=stuck rebuilds=0", .stores = 6, .events = "{at: 1m, fail: {nodes: [n-2, n-3]}}");
    expect_mark(record, LOG_FINDING, "lost its quorum");
    record = PLAY("outcome=settled", .stores = 6, .events = "{at: 1m, fail: {nodes: [n-2, n-3], for: 1h}}");
    expect_between(record->totals.unavailable_s, 3600, 3620);
}

Test(returns, a_peer_replays_the_log_unless_that_was_cut)
{
    Scene scene = { .load = "writes: 1mb, growth: 0", .events = "{at: 1m, fail: {nodes: n-3, for: 190s}}" };
    expect_between(scene_play(scene, "rebuilds=0")->totals.recovery_s, 191, 193);
    scene.events = "{at: 1m, fail: {nodes: n-3, for: 194s}}";
    expect_reason(scene_move(scene_play(scene, "rebuilt_bytes=100mb"), MOVE_REBUILD, 0), "has been cut");
}

Test(returns, a_wiped_store_has_its_peers_rebuilt)
{
    PLAY("outcome=settled rebuilds=5 n-3.copies=5", .stores = 3, .regions = 5,
         .events = "{at: 1m, fail: {nodes: n-3, for: 1m, wipe: true}}");
    PLAY("outcome=stuck lost_shards=1", .events = "{at: 1m, fail: {nodes: [n-1, n-2, n-3], for: 1m, wipe: true}}");
}

Test(snapshots, two_that_fit_only_singly_do_not_break_each_other_off)
{
    PLAY("moves=1 cancelled_bytes=0", .stores = 3, .regions = 2, .size = "300mb",
         .others = "{name: tiny, disk: {capacity: 500mb}}",
         .events = "{at: 1m, move: {data: t, shard: 0, from: n-3, to: tiny}},"
                   "{at: 1m, move: {data: t, shard: 1, from: n-3, to: tiny}}");
}

Test(compression, shrinks_snapshots_and_disks_but_not_what_splits)
{
    PLAY("splits=1 moved_bytes=100mb n-4.disk_used=100mb", .size = "400mb", .table = "compression: 0.25",
         .events = "{at: 1m, drain: {nodes: n-3}}");
}
