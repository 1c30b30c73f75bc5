/* A figure that the run's end cut short meets no upper limit, in any command. */
#include "tests/support/program.h"

/* The node fails at 10m, and the two rebuilds take from 11m to about 54m. */
#define CUT(command, line)                                                                                             \
    "shardsim " command " loss.yaml --no-report -o out --set data.logs.shard_size=100gb --set duration=12m "           \
    "--set 'expect=[" line "]' "
#define RATE "indices.recovery.max_bytes_per_sec"

TestSuite(cut_short, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

Test(cut_short, a_recovery_is_not_over_because_the_run_is)
{
    assert_says(CUT("run", "longest_recovery < 5m"), 1,
                "2m (120) so far, but the run ended in the middle of a recovery");
    assert_says("shardsim report out >log && cat out/report.html", 0, "2m when the run ended, and not over");
    assert_says(CUT("run", "longest_recovery > 1m, moves == 0, unavailable_time < 1m"), 0, "3 of 3");
    assert_says(CUT("run", "longest_recovery < 2h, longest_recovery > 40m") "--set overtime=1d", 0, "2 of 2");
    assert_says(CUT("run", "degraded_time < 5m, last_rebuild_time < 5m, slow_time == 0, nic_busy_time < 1h") "| cat", 0,
                "0 of 4");
}

Test(cut_short, nor_is_an_outage_or_work_that_meets_the_horizon)
{
    assert_says(CUT("run", "unavailable_time < 5m") "--set events.0.fail.nodes=n --set events.0.for=1h", 1,
                "an outage");
    assert_says(CUT("run", "write_blocked_time < 5m") "--set 'events=[{at: 10m, fill_disk: {nodes: n, to: 97%}}]'", 1,
                "a block on writes");
    assert_says(CUT("run", "rebuilt_bytes < 1gb") "--set duration=settled --set horizon=12m", 1, "its work");
}

Test(cut_short, random_faults_leave_the_sums_of_the_period_but_no_longest_recovery)
{
    assert_says(CUT("run", "degraded_time < 5m, longest_recovery < 5m") "--set events=null --set 'faults=[{nodes: n-3, "
                                                                        "mtbf: {fixed: 10m}, mttr: {fixed: 1h}}]' "
                                                                        "2>&1 | xargs echo",
                0, "1 of 2. Results are in out");
}

/* The third outage begins as the run ends, as one would at any whole number of intervals. */
#define EVERY_4M(action) CUT("run", "degraded_time < 10m") "--set 'events=[{at: 4m, every: 4m, " action "}]'"

Test(cut_short, so_do_outages_that_repeat_without_end)
{
    assert_says(EVERY_4M("fail: {nodes: n-3, for: 10s}"), 0, "1 of 1");
    assert_says(EVERY_4M("partition: {nodes: n-3, for: 10s}"), 0, "1 of 1");
    assert_says(EVERY_4M("rolling_restart: {nodes: n-3, down: 10s}"), 0, "1 of 1");
    assert_says(EVERY_4M("times: 3, fail: {nodes: n-3, for: 10s}"), 1, "a time with copies missing");
}

Test(cut_short, searches_take_only_what_ended)
{
    assert_says(
        CUT("plan", "longest_recovery < 5m") "--set events=null --set 'faults=[{nodes: n-3, mtbf: {fixed: 10m}, "
                                             "mttr: {fixed: 1h}}]' --least " RATE "=10mb..20mb:10mb",
        1, "no value");
    assert_says(CUT("tune", "lost_shards == 0") "--set duration=2h --minimise last_rebuild_time --vary " RATE
                                                "=1mb,40mb",
                0, "=40mb. It serves");
}
