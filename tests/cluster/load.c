/* How client load falls on shards, and data that come and go. */
#include "tests/cluster/claims.h"

#define SPREAD PLAIN NODES(3) "}\ndata: [{name: a, copies: 1, shard_size: 1000mb, placement: [[n-1], [n-2], [n-3]]}]\n"

Test(load, hashed_keys_are_even_whether_uniform_or_sequential)
{
    const char *yaml = SPREAD "workload: [{data: a, reads: 30mb, writes: 3mb}]";
    const char *even = "n-1.read_rate=10mb n-3.read_rate=10mb n-2.write_rate=1mb load_skew=1";
    expect_run(yaml, even);
    expect_run_with(yaml, "workload.a.keys=sequential", even);
}

Test(load, zipf_keys_follow_ranks_that_the_seed_draws)
{
    /* 1, 1/2 and 1/3 make 11/6. */
    unsigned hottest = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        g_autoptr(Record) record = simulate_seed(SPREAD "workload: [{data: a, reads: 11mb, keys: {zipf: 1}}]", seed);
        const NodeSample *nodes = final_node(record, "n-1");
        unsigned rates = 0;
        for (unsigned node = 0; node < 3; node++) {
            long mib = lrint(nodes[node].read_bytes_s / (1 << 20));
            rates |= 1U << mib;
            hottest |= mib == 6 ? 1U << node : 0;
        }
        cr_expect_eq(rates, 1U << 6 | 1U << 3 | 1U << 2);
        expect_claims(record, "load_skew=1.636364");
    }
    cr_expect_eq(hottest, 7, "each shard is the hottest with some seed");
}

Test(load, hot_keys_add_load_for_a_while)
{
    const char *yaml =
        SPREAD "workload: [{data: a, reads: 3mb}]\nduration: 15s\n"
               "events: [{at: 10s, hot_keys: {data: a, shards: [0, 2], reads: 8mb, writes: 2mb, growth: 1, for: 10s}}]";
    expect_run(yaml, "n-1.read_rate=5mb n-2.read_rate=1mb n-3.read_rate=5mb n-3.write_rate=1mb");
    expect_run_with(yaml, "duration=1m",
                    "n-1.read_rate=1mb n-1.write_rate=0 n-1.disk_used=1010mb n-2.disk_used=1000mb");
    expect_run(SPREAD "events: [{at: 1s, hot_keys: {data: a, shards: 2, reads: 8mb}}]", "load_skew=1.5");
}

Test(load, a_workload_event_replaces_the_load_but_not_hot_keys)
{
    expect_run(SPREAD "workload: [{data: a, reads: 30mb, writes: 30mb}]\nduration: 1m\n"
                      "events:\n  - {at: 1s, hot_keys: {data: a, shards: [0], reads: 5mb}}\n"
                      "  - {at: 10s, workload: {data: a, reads: 3mb}}",
               "n-1.read_rate=6mb n-2.read_rate=1mb n-2.write_rate=0 n-2.disk_used=1100mb");
}

Test(load, survivors_take_the_reads_of_a_lost_copy)
{
    expect_run(PLAIN NODES(2) "}\ndata: [{name: a, placement: [[n-1, n-2]]}]\nworkload: [{data: a, reads: 30mb}]\n"
                              "events: [{at: 1s, fail: {nodes: n-1}}]",
               "n-1.read_rate=0 n-2.read_rate=30mb load_skew=1");
}

Test(load, deleted_data_take_their_bytes_and_load_along)
{
    expect_run(SPREAD "workload: [{data: a, writes: 30mb}]\nevents: [{at: 10s, delete_data: {data: a}}]",
               "n-1.copies=0 n-1.disk_used=0 n-1.write_rate=0 peak_disk=0.11 lost_shards=0 outcome=settled");
}

Test(load, the_first_copies_of_new_data_are_no_recovery)
{
    expect_run(PLAIN NODES(2) "}\nevents: [{at: 10s, create_data: {name: b, copies: 2, shard_size: 500mb}}]",
               "n-1.disk_used=500mb n-2.disk_used=500mb rebuilds=0 rebuilt_bytes=0 recovery_time=0 unavailable_time=0");
}

Test(load, rollover_writes_to_the_newest_and_keep_deletes_the_oldest)
{
    /* Each takes writes from 1 s after it is made until the next is made. At 350 s, log-2 to log-4 are left. */
    g_autoptr(Record) record =
        simulate(PLAIN NODES(1) "}\nduration: 350s\n"
                                "events: [{at: 0s, every: 100s, create_data: {name: log, copies: 1, keep: 320s, "
                                "workload: {writes: 10mb, reads: 1mb}}}]");
    expect_claims(record, "n-1.copies=3 n-1.write_rate=10mb n-1.read_rate=3mb n-1.disk_used=2470mb peak_disk=0.316");
    expect_marks_at(record, "create_data: log-", "0 100 200 300");
    expect_marks_at(record, "log-1 has been kept long enough", "320");
    cr_expect(holds_copy(record, "log-4", 0, "n-1"));
}
