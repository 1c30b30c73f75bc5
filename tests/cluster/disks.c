/* Disk space: growth, other files, segments and force merges. */
#include "tests/cluster/claims.h"

#define ONE_SHARD PLAIN NODES(2) "}\ndata: [{name: a, copies: 1, shard_size: 1000mb, placement: [[n-1]]}]\n"
#define UPDATES "workload: [{data: a, writes: 10mb, growth: 0}]\n"

Test(disks, a_shard_grows_by_what_is_kept)
{
    const char *yaml = ONE_SHARD "duration: 100s\nworkload: [{data: a, writes: 10mb}]\n";
    expect_run(yaml, "n-1.disk_used=2000mb peak_disk=0.2 disk_skew=2 write_blocked_time=0");
    expect_run_with(yaml, "data.a.compression=0.5", "n-1.disk_used=1000mb");
    expect_run_with(yaml, "nodes.n.disk.used=500mb", "n-1.disk_used=2500mb n-2.disk_used=500mb");
}

Test(disks, growth_fills_a_disk_and_stops_the_writes)
{
    g_autoptr(Record) record = simulate(ONE_SHARD "duration: 1000s\nworkload: [{data: a, writes: 10mb, reads: 1mb}]\n");
    expect_marks_at(record, "the disk of n-1 is full", "900");
    expect_claims(record, "peak_disk=1 write_blocked_time=100 n-1.write_rate=0 n-1.read_rate=1mb");
}

Test(disks, one_full_disk_stops_the_writes_to_every_copy_until_it_has_room)
{
    expect_run(PLAIN NODES(2) "}\ndata: [{name: a, shard_size: 1000mb, placement: [[n-1, n-2]]}]\n"
                              "workload: [{data: a, writes: 10mb}]\nduration: 100s\n"
                              "events: [{at: 10s, fill_disk: {nodes: n-2, to: 100%, for: 30s}}]\n",
               "write_blocked_time=30 n-1.disk_used=1700mb n-2.disk_used=1700mb peak_disk=1");
}

Test(disks, fill_disk_adds_what_fits)
{
    expect_run(ONE_SHARD "events: [{at: 1s, fill_disk: {nodes: n, to: 60%}}]",
               "n-1.disk_used=6000mb n-2.disk_used=6000mb");
    expect_run(ONE_SHARD "events: [{at: 1s, fill_disk: {nodes: n, by: 9500mb}}]",
               "n-1.disk_used=10000mb n-2.disk_used=9500mb");
    expect_run(ONE_SHARD "events: [{at: 1s, fill_disk: {nodes: n-1, by: 20%, for: 5s}}]",
               "n-1.disk_used=1000mb peak_disk=0.3");
}

Test(disks, a_transfer_fails_when_its_disk_fills)
{
    g_autoptr(Record) record = simulate(ONE_SHARD "events:\n  - {at: 0s, fill_disk: {nodes: n-2, to: 96%}}\n"
                                                  "  - {at: 10s, move: {data: a, shard: 0, from: n-1, to: n-2}}\n");
    expect_marks_at(record, "the recovery of a/0 fails", "15");
    expect_claims(record, "moves=0 cancelled_bytes=400mb peak_disk=1 n-1.copies=1 n-2.disk_used=9600mb");
}

Test(disks, a_transfer_that_just_fits_ends)
{
    expect_run(ONE_SHARD "events:\n  - {at: 0s, fill_disk: {nodes: n-2, to: 90%}}\n"
                         "  - {at: 10s, move: {data: a, shard: 0, from: n-1, to: n-2}}\n",
               "moves=1 cancelled_bytes=0 peak_disk=1");
}

Test(disks, data_that_do_not_fit_at_the_start_are_an_error)
{
    g_autoptr(Scenario) scenario = scenario_from(ONE_SHARD, (const char *[]){ "data.a.shard_size=20gb", NULL });
    g_autoptr(GError) error = NULL;
    cr_assert_null(run_scenario(scenario, &(RunOptions){ .seed = 1 }, &error));
    cr_expect_not_null(strstr(error->message, "n-1 would hold 20 GiB on a disk of 9.8 GiB"), "%s", error->message);
}

Test(disks, new_data_that_do_not_fit_are_a_finding)
{
    g_autoptr(Record) record =
        simulate(PLAIN NODES(1) "}\nevents: [{at: 5s, create_data: {name: b, copies: 1, shard_size: 10500mb}}]");
    expect_marks_at(record, "a copy started on n-1 with 500 MiB more than the disk holds", "6");
}

Test(segments, updates_leave_waste_up_to_the_allowed_share)
{
    expect_run(ONE_SHARD UPDATES "duration: 10s", "n-1.disk_used=1100mb");
    expect_run(ONE_SHARD UPDATES "duration: 1h", "n-1.disk_used=1250mb");
    expect_run_with(ONE_SHARD UPDATES "duration: 1h", "index.merge.policy.deletes_pct_allowed=50",
                    "n-1.disk_used=2000mb");
}

Test(segments, appends_leave_their_overhead)
{
    expect_run_with(ONE_SHARD "workload: [{data: a, writes: 10mb}]\nduration: 100s", "model.segments.overhead=0.1",
                    "n-1.disk_used=2100mb");
}

Test(segments, a_shard_without_writes_is_unaffected)
{
    expect_run_with(ONE_SHARD "workload: [{data: a, reads: 10mb}]\nduration: 1d", "model.segments.overhead=0.1",
                    "n-1.disk_used=1000mb");
}

#define WASTED ONE_SHARD UPDATES "events:\n  - {at: 50s, workload: {data: a, writes: 0}}\n"
#define FORCE_MERGE "  - {at: 60s, force_merge: {data: a}}\n"

Test(segments, a_move_sends_the_waste_too)
{
    expect_run(WASTED "  - {at: 6m, move: {data: a, shard: 0, from: n-1, to: n-2}}", "moved_bytes=1250mb");
}

Test(segments, a_force_merge_needs_room_and_time_and_reclaims_the_waste)
{
    expect_run(WASTED FORCE_MERGE "duration: 65s", "n-1.disk_used=1750mb");
    expect_run(WASTED FORCE_MERGE "duration: 70s", "n-1.disk_used=1000mb peak_disk=0.225 bottleneck=null");
}

Test(segments, a_force_merge_shares_the_disk_with_copying)
{
    /* From 61 s both read at 50 MiB/s: the merge's last 900 MiB take 18 s, and the move then has 100 MiB left. */
    expect_run(ONE_SHARD "events:\n" FORCE_MERGE "  - {at: 60s, move: {data: a, shard: 0, from: n-1, to: n-2}}",
               "settle_time=20");
}

Test(segments, a_force_merge_fails_on_a_full_disk)
{
    g_autoptr(Record) record = simulate(WASTED "  - {at: 55s, fill_disk: {nodes: n-1, to: 95%}}\n" FORCE_MERGE);
    expect_marks_at(record, "the force merge on n-1 fails", "65");
    expect_claims(record, "n-1.disk_used=9500mb peak_disk=1");
}

Test(segments, a_force_merge_ends_with_its_data_or_its_node)
{
    expect_run(WASTED FORCE_MERGE "  - {at: 62s, delete_data: {data: a}}", "n-1.disk_used=0 peak_disk=0.145");
    expect_run(WASTED FORCE_MERGE "  - {at: 62s, fail: {nodes: n-1, for: 5s}}", "n-1.disk_used=1250mb");
}
