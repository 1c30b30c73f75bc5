/* Disks, NICs and uplinks, shared by clients and copying. Each move is asked for at 10 s and flows from 11 s. */
#include "tests/cluster/claims.h"

#define RACKS NODES(4) ", nic: 200mb, labels: {rack: [r1, r2], tier: hot}}\nnetwork: {rack: 400mb}\n"
#define MOVE                                                                                                           \
    "data:\n  - {name: a, copies: 1, shard_size: 1000mb, placement: [[n-1]]}\n"                                        \
    "  - {name: busy, copies: 2, placement: [[n-1, n-2]]}\n"                                                           \
    "events:\n  - {at: 10s, move: {data: a, shard: 0, from: n-1, to: n-2}}\n"

Test(hardware, the_slowest_link_sets_the_pace)
{
    const char *yaml = PLAIN RACKS MOVE;
    expect_run(yaml, "moves=1 moved_bytes=1000mb settle_time=11 bottleneck=disk limits.disk=10 outcome=settled");
    expect_run_with(yaml, "nodes.n.disk.read=50mb", "settle_time=21 bottleneck=disk");
    expect_run_with(yaml, "nodes.n.disk.write=40mb", "settle_time=26 bottleneck=disk");
    expect_run_with(yaml, "nodes.n.nic=25mb", "settle_time=41 bottleneck=nic");
    expect_run_with(yaml, "network.rack=20mb", "settle_time=51 bottleneck=uplink");
    expect_run_with(yaml, "indices.recovery.max_bytes_per_sec=10mb",
                    "settle_time=101 bottleneck=indices.recovery.max_bytes_per_sec");
    expect_run_with(yaml, "events=null", "moves=0 settle_time=0 recovery_time=0 bottleneck=null");
}

Test(hardware, moves_share_an_uplink_unless_they_stay_in_the_rack)
{
    const char *yaml = PLAIN NODES(4) ", labels: {rack: [r1, r2]}}\nnetwork: {rack: 20mb}\n"
                                      "data: [{name: a, copies: 1, shard_size: 1000mb, placement: [[n-1], [n-3]]}]\n"
                                      "events:\n  - {at: 10s, move: {data: a, shard: 0, from: n-1, to: n-2}}\n"
                                      "  - {at: 10s, move: {data: a, shard: 1, from: n-3, to: n-4}}\n";
    expect_run(yaml, "settle_time=101 crossing_bytes.rack=2000mb");
    expect_run_with(yaml, "nodes.n.labels.rack=[r1, r2, r3, r3]", "settle_time=51 crossing_bytes.rack=1000mb");
    /* In opposite directions, each has the whole of a full-duplex link. */
    expect_run_with(yaml, "nodes.n.labels.rack=[r1, r2, r2, r1]", "settle_time=51 crossing_bytes.rack=2000mb");
}

Test(hardware, traffic_is_paid_for_each_label_that_it_crosses)
{
    const char *yaml = PLAIN RACKS MOVE "traffic_prices: {rack: 1.024, tier: 5}\n";
    expect_run(yaml, "traffic_cost=1 monthly_cost=0");
    expect_run_with(yaml, "nodes.n.labels.tier=[hot, warm]", "traffic_cost=5.882813");
    expect_run_with(yaml, "traffic_prices=null", "traffic_cost=0");
}

Test(hardware, nodes_are_paid_for_until_they_are_removed)
{
    const char *yaml = PLAIN "nodes:\n  - {name: n, count: 3, price: 100, disk: {capacity: 200gb, price: 0.25}}\n"
                             "  - {name: big, like: n, disk: {capacity: 400gb}}\n";
    expect_run(yaml, "monthly_cost=650");
    expect_run_with(yaml, "events=[{at: 1s, fail: {nodes: n-1}}]", "monthly_cost=650");
    expect_run_with(yaml, "events=[{at: 1s, drain: {nodes: n-1, remove: true}}]", "monthly_cost=500");
    expect_run_with(yaml, "events=[{at: 1s, add_nodes: {name: new, count: 2, like: big}}]", "monthly_cost=1050");
}

Test(hardware, crossing_bytes_count_a_transfer_that_is_still_running)
{
    expect_run(PLAIN RACKS MOVE, "crossing_bytes.rack=1000mb crossing_bytes.tier=0");
    expect_run(PLAIN RACKS MOVE "duration: 15s\n", "crossing_bytes.rack=400mb moved_bytes=0 n-2.disk_used=400mb");
}

Test(hardware, client_reads_take_their_share_first)
{
    /* Each copy of `busy` serves 60 MiB/s. */
    const char *yaml = PLAIN RACKS MOVE "workload: [{data: busy, reads: 120mb}]\n";
    expect_run(yaml, "settle_time=26 bottleneck=disk n-1.read_rate=60mb");
    expect_run_with(yaml, "nodes.n.nic=80mb", "settle_time=51 bottleneck=nic");
    /* Clients are outside the uplinks. */
    expect_run_with(yaml, "network.rack=50mb", "settle_time=26 bottleneck=disk");
}

Test(hardware, client_writes_load_each_copy_and_the_path_between)
{
    const char *yaml = PLAIN RACKS MOVE "workload: [{data: busy, writes: 50mb, growth: 0}]\n";
    expect_run(yaml, "settle_time=21 bottleneck=disk n-1.write_rate=50mb n-2.write_rate=50mb");
    expect_run_with(yaml, "nodes.n.nic=75mb", "settle_time=41 bottleneck=nic");
    expect_run_with(yaml, "network.rack=70mb", "settle_time=51 bottleneck=uplink");
    /* Merges write half as much again: 25 MiB/s are left. */
    expect_run_with(yaml, "model.segments.merge_amplification=0.5", "settle_time=41 bottleneck=disk");
}

Test(hardware, copying_keeps_a_twentieth_of_an_overloaded_disk)
{
    g_autoptr(Record) record = simulate(PLAIN RACKS MOVE "workload: [{data: busy, reads: 300mb}]\n");
    expect_claims(record, "settle_time=201");
    expect_marks_at(record, "client load of 150 MiB/s exceeds the disk read speed of n-1 (100 MiB/s)", "0");
    expect_marks_at(record, "exceeds", "0");
}

Test(hardware, degrade_slows_a_link_for_a_while)
{
    /* 250 MiB by 21 s, and the rest at full speed. */
    expect_run(PLAIN RACKS MOVE "  - {at: 0s, degrade: {nodes: n-2, disk: 25%, for: 21s}}\n", "settle_time=18.5");
    expect_run(PLAIN RACKS MOVE "  - {at: 0s, degrade: {nodes: n-2, disk: {read: 1mb}}}\n", "settle_time=11");
    expect_run(PLAIN RACKS MOVE "  - {at: 0s, degrade: {nodes: n-1, nic: 50mb}}\n", "settle_time=21 bottleneck=nic");
    const char *uplink = PLAIN RACKS MOVE "  - {at: 0s, degrade: {uplink: {rack: r2}, rate: 10%}}\n";
    expect_run(uplink, "settle_time=26 bottleneck=uplink");
    expect_run_with(uplink, "nodes.n.labels.rack=[r1, r3, r2]", "settle_time=11");
}

Test(hardware, the_slowest_of_overlapping_degrades_holds)
{
    /* 100 MiB by 21 s, and the rest at 50 MiB/s. */
    expect_run(PLAIN RACKS MOVE "  - {at: 0s, degrade: {nodes: n-2, disk: 10mb, for: 21s}}\n"
                                "  - {at: 1s, degrade: {nodes: n-2, disk: 50%}}\n",
               "settle_time=29");
}

Test(hardware, relabel_changes_the_path)
{
    expect_run_with(PLAIN RACKS MOVE "  - {at: 0s, relabel: {nodes: n-2, labels: {rack: r1, tier: null}}}\n",
                    "network.rack=1mb", "settle_time=11 crossing_bytes.rack=0 crossing_bytes.tier=1000mb");
}
