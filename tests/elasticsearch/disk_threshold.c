/* The disk decider and the monitor. Disks hold 100gb, so a gigabyte is a percent. */
#include "tests/elasticsearch/claims.h"

#define NODES "nodes: [{name: a, disk: {capacity: 100gb}}, {name: b, disk: {capacity: 100gb}}]\n"
#define WATERMARK ALLOCATION "disk.watermark."

static const char moves[] = NODES "data: [{name: d, count: 2, copies: 1, shard_size: 4gb, placement: [[a]]}]\n"
                                  "settings: {cluster.routing.rebalance.enable: none}\n"
                                  "events: [{at: 31s, move: {data: d-1, shard: 0, from: a, to: b}},\n"
                                  "         {at: 32s, move: {data: d-2, shard: 0, from: a, to: b}}]\n";

Test(disk, low_is_tested_before_the_copy_and_high_after)
{
    const Record *run = RUN(moves, "nodes.b.disk.used=84gb");
    assert_count(run->totals.moves, 1);
    assert_says(refusal(run), "disk_threshold: b is 88");
    assert_says(refusal(run), "past the low watermark");
    assert_says(refusal(RUN(moves, "nodes.b.disk.used=84gb", "data.d.shard_size=7gb")), "the copy would make b 91");
    assert_count(RUN(moves, "nodes.b.disk.used=85gb")->totals.moves, 1);
    assert_count(RUN(moves, "nodes.b.disk.used=84gb", ALLOCATION "disk.include_relocations=false")->totals.refused, 0);
    assert_count(RUN(moves, "nodes.b.disk.used=91gb", ALLOCATION "disk.threshold_enabled=false")->totals.moves, 2);
}

Test(disk, watermarks_in_bytes_are_free_space)
{
    const Record *run =
        RUN(moves, "nodes.b.disk.used=48gb", WATERMARK "low=50gb", WATERMARK "high=20gb", WATERMARK "flood_stage=10gb");
    cr_assert(run->totals.moves == 1 && run->totals.refused == 1);
}

Test(disk, a_new_primary_may_start_between_low_and_high)
{
    const char *yaml = "nodes: [{name: n, count: 2, disk: {capacity: 100gb, used: 87gb}}]\n"
                       "events: [{at: 1m, create_data: {name: d}}]\n";
    assert_says(finding(RUN(yaml)), "1 copy has no place. A replica");
    assert_says(finding(RUN(yaml, E7, "nodes.n.disk.used=91gb")), "The primary of d/0 can go nowhere: disk_threshold");
}

Test(disk, a_single_data_node_is_exempt)
{
    const char *yaml = "system: elasticsearch-7\nnodes: [{name: n, disk: {capacity: 100gb, used: 91gb}}]\n"
                       "events: [{at: 1m, create_data: {name: d, copies: 1}}]\n";
    assert_count(RUN(yaml)->totals.unassigned_copies, 0);
    assert_count(RUN(yaml, WATERMARK "enable_for_single_data_node=true")->totals.unassigned_copies, 1);
}

static const char fills[] = NODES "data: [{name: d, count: 8, copies: 1, shard_size: 2gb, placement: [[a]]}]\n"
                                  "settings: {cluster.routing.rebalance.enable: none}\n"
                                  "events: [{at: 100s, fill_disk: {nodes: a, to: 93%}}]\n";

Test(disk, only_high_evicts_at_the_next_snapshot_and_just_enough)
{
    assert_count(RUN(fills, "events.0.fill_disk.to=89%")->totals.moves, 0);
    const Record *run = RUN(fills, ALLOCATION "node_concurrent_recoveries=8");
    assert_count(begun_by(run, MOVE_RELOCATION, 121), 2);
    assert_near(first_move(run, MOVE_RELOCATION)->start_s, 120, 0.01);
    assert_says(first_move(run, MOVE_RELOCATION)->reason, "past the high watermark");
    assert_near(first_move(RUN(fills, "cluster.info.update.interval=7m"), MOVE_RELOCATION)->start_s, 420, 0.01);
}

Test(disk, a_finished_move_earns_no_credit_until_the_next_snapshot)
{
    cr_assert_gt(RUN(fills, RECOVERY_RATE_KEY "=0")->totals.moves, 2);
}

Test(disk, rebuilds_are_unseen_until_a_snapshot_shows_them)
{
    const Record *run = RUN(NODES "data: [{name: d, count: 4, shard_size: 4gb, placement: [[a, null]]}]\n",
                            "nodes.b.disk.used=83gb", ALLOCATION "node_concurrent_recoveries=3");
    assert_count(begun_by(run, MOVE_REBUILD, 1), 3);
    assert_near(run->totals.peak_disk, 0.95, 1e-6);
    assert_says(finding(run), "past the low watermark");
}

Test(monitor, waits_out_the_reroute_interval)
{
    /* The reroute at 30 s finds no target. The snapshot at 60 s shows room, and the one at 90 s is just too soon. */
    const char *yaml = NODES "data: [{name: d, copies: 1, shard_size: 2gb, placement: [[a]]}]\n"
                             "events: [{at: 0, fill_disk: {nodes: a, to: 91%}},\n"
                             "         {at: 0, fill_disk: {nodes: b, to: 87%, for: 40s}}]\n";
    assert_near(first_move(RUN(yaml), MOVE_RELOCATION)->start_s, 120, 0.01);
    assert_near(first_move(RUN(yaml, ALLOCATION "disk.reroute_interval=10s"), MOVE_RELOCATION)->start_s, 60, 0.01);
}

Test(monitor, reroutes_when_a_node_falls_below_low)
{
    const Record *run = RUN(NODES "data: [{name: d, copies: 1, shard_size: 2gb, placement: [[a]]}]\n"
                                  "events: [{at: 10s, fill_disk: {nodes: b, to: 87%, for: 10m}},\n"
                                  "         {at: 1m, set: {settings: {index.number_of_replicas: 1}}}]\n");
    assert_near(first_move(run, MOVE_REBUILD)->start_s, 630, 0.01);
}

Test(monitor, the_flood_block_lifts_only_below_high)
{
    const Record *run = RUN(NODES "data: [{name: d, shard_size: 2gb}]\n"
                                  "events: [{at: 10s, fill_disk: {nodes: a, to: 92%, for: 20m}},\n"
                                  "         {at: 70s, fill_disk: {nodes: a, by: 4gb, for: 5m}}]\n");
    assert_near(find_mark(run, LOG_NOTICE, "block is put on 1 index")->time_s, 90, 0);
    assert_near(find_mark(run, LOG_NOTICE, "block is lifted from 1 index")->time_s, 1230, 0);
    assert_near(run->totals.write_blocked_s, 1140, 1e-6);
}

Test(monitor, the_flood_block_stops_an_indexs_growth_on_every_node)
{
    const Record *run = RUN(NODES "duration: 1d\nworkload: [{data: d, writes: 10mb}]\n"
                                  "data: [{name: d, placement: [[a, b], [a, b]]}]\n",
                            "nodes.a.disk.used=50gb");
    assert_near(final_node(run, "a")->disk_used_bytes / GB, 95.2, 0.2);
    assert_near(final_node(run, "b")->disk_used_bytes / GB, 45.2, 0.2);
}

Test(monitor, opensearch_refuses_new_indices_while_every_node_is_past_high)
{
    const char *yaml = NODES "events: [{at: 10s, fill_disk: {nodes: [a, b], to: 91%, for: 5m}},\n"
                             "         {at: 2m, create_data: {name: d}}, {at: 10m, create_data: {name: e}}]\n";
    const Record *run = RUN(yaml);
    assert_count(run->totals.refused, 1);
    assert_says(refusal(run), "index creation is blocked");
    assert_count(RUN(yaml, "cluster.blocks.create_index.auto_release=false")->totals.refused, 2);
    assert_count(RUN(yaml, "events.0.fill_disk.nodes=a")->totals.refused, 0);
    assert_count(RUN(yaml, E7)->totals.refused, 0);
}

static void count_instant(G_GNUC_UNUSED const Cluster *cluster, void *instants)
{
    ++*(int *)instants;
}

Test(monitor, rests_at_the_flood_stage)
{
    g_autoptr(Scenario) scenario =
        scenario_from("duration: 30d\nnodes: [{name: n, count: 2, disk: {capacity: 100gb}}]\n"
                      "data: [{name: d}]\nworkload: [{data: d, writes: 1mb}]\n"
                      "events: [{at: 10s, fill_disk: {nodes: \"*\", to: 96%}}]\n",
                      NULL);
    int instants = 0;
    g_autoptr(Record) run =
        run_scenario(scenario, &(RunOptions){ .observe = count_instant, .context = &instants }, NULL);
    assert_near(run->totals.write_blocked_s, 30 * 86400 - 30, 1e-6);
    cr_assert_lt(instants, 20);
}
