/* Load that follows a daily cycle, a trend or a recording. */
#include "tests/cluster/claims.h"

#define WRITTEN(shape)                                                                                                 \
    PLAIN "nodes: [{name: n, disk: {capacity: 100tb}}]\nduration: 1d\ndata: [{name: a, shards: 3, copies: "            \
          "1}]\nworkload: [{data: a, writes: 1mb, " shape "}]\n"

Test(load_curve, a_daily_cycle_keeps_the_mean)
{
    const char *wave = WRITTEN("daily: {peak: 1.5, at: 14h30m}");
    expect_run(wave, "n.disk_used=86400mb");
    /* The mean of a cosine over the hour around its top is 0.997147. */
    expect_run_with(wave, "duration=14h59m", "n.write_rate=1.4985733mb");
    expect_run_with(wave, "duration=2h", "n.write_rate=0.5014267mb");
    const char *levels = WRITTEN("daily: [1, 4, 1]");
    expect_run(levels, "n.disk_used=86400mb");
    expect_run_with(levels, "duration=9h", "n.write_rate=2mb n.disk_used=21600mb");
}

Test(load_curve, a_trend_compounds)
{
    /* The integral of 2^t over a year is 1 / ln 2. */
    expect_run_with(WRITTEN("trend: 100%"), "duration=1y", "n.disk_used=45496830.8mb");
    expect_run_with(WRITTEN("trend: {by: -50%, per: 1d}"), "duration=36h", "n.write_rate=0.3606738mb");
}

Test(load_curve, leave_hot_keys_alone)
{
    expect_run_with(WRITTEN("daily: [1, 3]") "events: [{at: 1h, hot_keys: {data: a, writes: 5mb}}]", "duration=13h",
                    "n.write_rate=6.5mb");
}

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
