/* Recorded load reaches the shards that it names, at the times that it gives. */
#include "tests/cluster/claims.h"

#define RECORDED(csv)                                                                                                  \
    PLAIN NODES(2) "}\ndata: [{name: a, copies: 1, placement: [[n-1], [n-2]]}]\n"                                      \
                   "workload:\n- recorded: {unit: mb/s, csv: \"" csv "\"}\n"

Test(recorded, each_value_holds_until_the_next)
{
    const char *yaml = RECORDED("time,a writes,a reads\\n0,0,6\\n100,4,\\n200,0,2\\n300,2,0");
    expect_run(yaml, "n-1.disk_used=300mb n-2.disk_used=300mb n-1.write_rate=1mb n-1.read_rate=0");
    expect_run_with(yaml, "duration=150s", "n-1.disk_used=100mb n-1.write_rate=2mb n-1.read_rate=3mb");
    expect_run_with(yaml, "duration=250s", "n-1.write_rate=0 n-1.read_rate=1mb");
}

Test(recorded, a_shard_takes_its_own_load_beside_the_rest)
{
    expect_run(RECORDED("time,data,shard,writes\\n0,a,0,1\\n100,a,0,0\\n100,a,1.0,5") "- {data: a, writes: 2mb}\n",
               "n-1.disk_used=300mb n-2.disk_used=700mb");
}

Test(recorded, hot_keys_stay_and_a_workload_event_ends_it)
{
    const char *yaml =
        RECORDED("time,a writes\\n0,2\\n100,4\\n200,8") "events:\n"
                                                        "- {at: 1, hot_keys: {data: a, shards: [0], writes: 10mb}}\n"
                                                        "- {at: 160, workload: {data: a, writes: 6mb}}\n";
    expect_run_with(yaml, "duration=150s", "n-1.write_rate=12mb n-2.write_rate=2mb");
    expect_run(yaml, "n-1.write_rate=13mb n-2.write_rate=3mb");
}
