/* The figures that a plan reads: watermarks, the cost to clients and the bounds. */
#include "tests/cluster/claims.h"

#define ONE_SHARD "data: [{name: a, copies: 1, shard_size: 1000mb, placement: [[n-1]]}]\n"
#define MOVE_AT_10S "events: [{at: 10s, move: {data: a, shard: 0, from: n-1, to: n-2}}]\n"

Test(watermarks, growth_reaches_each_between_two_events)
{
    const char *yaml = PLAIN NODES(2) "}\n" ONE_SHARD "workload: [{data: a, writes: 7mb}]\nduration: 1200s";
    expect_run(yaml, "watermarks.low=1071.428571 watermarks.high=1142.857143 watermarks.flood_stage=null");
    expect_run_with(yaml, "nodes.n.disk.used=7600mb", "watermarks.low=0 watermarks.high=57.142857");
}

Test(watermarks, each_tier_has_its_own)
{
    const char *yaml = PLAIN NODES(
        2) ", labels: {tier: [hot, warm]}}\n"
           "data: [{name: a, copies: 1, shard_size: 1000mb, placement: [[n-1]], workload: {writes: 7mb}},"
           " {name: b, copies: 1, shard_size: 1000mb, placement: [[n-2]], workload: {writes: 5mb}}]\nduration: 1550s";
    expect_run(yaml, "watermarks.low=1071.428571 tiers.hot.watermarks.low=1071.428571 tiers.warm.watermarks.low=1500 "
                     "tiers.warm.watermarks.high=null");
    expect_run_with(yaml, "events=[{at: 1520s, relabel: {nodes: n-1, labels: {tier: cold}}}]",
                    "tiers.hot.watermarks.low=1071.428571 tiers.cold.watermarks.low=1520");
}

Test(watermarks, an_arriving_copy_reaches_one_on_its_way)
{
    g_autoptr(Record) record =
        simulate(PLAIN NODES(1) "}\n  - {name: n-2, like: n, disk: {used: 8100mb}}\n" ONE_SHARD MOVE_AT_10S);
    expect_claims(record, "watermarks.low=15 watermarks.high=20 watermarks.flood_stage=null");
    const Watermark *low = &g_array_index(record->watermarks, Watermark, 0);
    cr_expect(low->first_node == 1 && low->share == 0.85 && isnan(low->free_bytes));
}

Test(watermarks, follow_the_settings)
{
    expect_run(PLAIN NODES(2) "}\n" ONE_SHARD "workload: [{data: a, writes: 10mb}]\nduration: 300s\n"
                              "events: [{at: 50s, set: {settings: {cluster.routing.allocation.disk.watermark: "
                              "{low: 9gb, high: 7000mb, flood_stage: 1gb}}}}]",
               "watermarks.low=50 watermarks.high=200 watermarks.flood_stage=null");
}

Test(watermarks, keep_the_level_at_which_they_were_reached)
{
    g_autoptr(Record) record =
        simulate(PLAIN NODES(1) "}\n  - {name: n-2, like: n, disk: {used: 8600mb}}\n" ONE_SHARD
                                "events: [{at: 50s, set: {settings: {cluster.routing.allocation.disk.watermark: "
                                "{low: 93%, high: 94%}}}}]");
    expect_claims(record, "watermarks.low=0 watermarks.high=null");
    cr_expect_eq(g_array_index(record->watermarks, Watermark, 0).share, 0.85);
    cr_expect_eq(g_array_index(record->watermarks, Watermark, 1).share, 0.94);
}

Test(watermarks, of_pd_are_low_space_and_the_reserve)
{
    expect_run("system: pd\nnodes: [{name: n, count: 3, disk: {capacity: 1000gb}}]\ndata: [{name: a}]\nevents:\n"
               "- {at: 10s, fill_disk: {nodes: n-2, to: 81%}}\n- {at: 20s, fill_disk: {nodes: n-1, to: 94%}}\n"
               "- {at: 30s, fill_disk: {nodes: n-3, to: 96%}}",
               "watermarks.low_space=10 watermarks.reserve=30");
}

Test(clients, lose_nothing_to_copying_however_busy_the_disk)
{
    const char *yaml = PLAIN NODES(2) ", nic: 200mb}\n" ONE_SHARD MOVE_AT_10S "workload: [{data: a, reads: 50mb}]";
    expect_run(yaml, "peak_disk_io=1 peak_nic=0.5 disk_busy_time=20 nic_busy_time=0 unserved_bytes=0");
    expect_run_with(yaml, "indices.recovery.max_bytes_per_sec=40mb",
                    "peak_disk_io=0.9 disk_busy_time=25 unserved_bytes=0");
    expect_run_with(yaml, "indices.recovery.max_bytes_per_sec=30mb",
                    "peak_disk_io=0.8 disk_busy_time=0 unserved_bytes=0");
}

Test(clients, alone_lose_only_what_the_hardware_cannot_carry)
{
    const char *yaml = PLAIN NODES(2) "}\n" ONE_SHARD "workload: [{data: a, reads: 90mb}]\nduration: 10s";
    expect_run(yaml, "peak_disk_io=0.9 disk_busy_time=10 unserved_bytes=0");
    expect_run_with(yaml, "workload.a.reads=130mb", "peak_disk_io=1 unserved_bytes=300mb");
    expect_run_with(yaml, "nodes.n.nic=60mb", "peak_nic=1 nic_busy_time=10 unserved_bytes=300mb");
}

Test(clients, lose_all_load_without_a_leader_and_writes_on_a_full_disk)
{
    const char *yaml = PLAIN NODES(2) "}\n" ONE_SHARD "workload: [{data: a, reads: 3mb, writes: 2mb}]\nduration: 30s";
    expect_run_with(yaml, "events=[{at: 10s, fail: {nodes: n-1}}]", "unserved_bytes=100mb");
    expect_run_with(yaml, "events=[{at: 10s, fill_disk: {nodes: n-1, to: 100%}}]", "unserved_bytes=40mb");
    expect_run_with(yaml, "events=[{at: 10s, delete_data: {data: a}}]", "unserved_bytes=0");
}

Test(clients, a_flow_that_speeds_up_is_seen_on_a_node_where_nothing_else_changed)
{
    /* Two copies share n-1's disk at 50 MiB/s. When the small one is done, the other has n-3's NIC at 100 of 110. */
    expect_run(
        PLAIN NODES(2) "}\n  - {name: n-3, like: n, nic: 110mb}\n"
                       "data: [{name: a, copies: 1, shard_size: [100mb, 1000mb], placement: [[n-1], [n-1]]}]\nevents:\n"
                       "- {at: 0s, move: {data: a, shard: 0, from: n-1, to: n-2}}\n"
                       "- {at: 0s, move: {data: a, shard: 1, from: n-1, to: n-3}}",
        "peak_nic=0.909091 nic_busy_time=9");
}

#define TWELVE_COPIES "data: [{name: a, shards: 12, copies: 1, shard_size: 100mb}]\n"

Test(bounds, least_moves_fill_a_new_node_or_empty_a_drained_one)
{
    const char *yaml = NODES(3) "}\n" TWELVE_COPIES;
    expect_run_with(yaml, "events=[{at: 1s, add_nodes: {name: new, like: n}}]", "least_moves=3");
    expect_run_with(yaml, "events=[{at: 1s, drain: {nodes: n-2}}]", "least_moves=4");
    expect_run_with(yaml, "events=[{at: 1s, move: {data: a, shard: 0, from: n-1, to: n-2}}]", "least_moves=0");
}

Test(bounds, least_recovery_time_is_the_lost_bytes_at_the_limiters_or_the_largest_copy)
{
    const char *yaml = NODES(3) "}\ndata: [{name: a, shards: 12, copies: 2, shard_size: 100mb}]\n"
                                "events: [{at: 1s, fail: {nodes: n-1}}]";
    /* 800 MiB are sent and received by two nodes at 40 MiB/s each. */
    expect_run(yaml, "least_recovery_time=20");
    expect_run_with(yaml, "indices.recovery.max_bytes_per_sec=0", "least_recovery_time=4");
    expect_run_with(yaml, "events.0.fail.for=10s", "least_recovery_time=0");
    expect_run_with(yaml, "duration=5s", "least_recovery_time=null");
    expect_run(NODES(9) "}\ndata: [{name: a, shard_size: 400mb, placement: [[n-1, null]]}]", "least_recovery_time=10");
}
