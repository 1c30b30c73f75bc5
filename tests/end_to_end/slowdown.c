/* Every command tells what clients feel. */
#include "tests/support/program.h"

#define RATE "indices.recovery.max_bytes_per_sec"

/* A copy is rebuilt at 40 MiB/s from a disk that has 50 to spare. */
static void enter_with_scenario(void)
{
    enter_scratch();
    cr_assert(g_file_set_contents("s.yaml",
                                  "nodes: [{name: n, count: 3, disk: {read: 100mb, write: 100mb}, nic: 1000tb}]\n"
                                  "data: [{name: a, shard_size: 6gb, placement: [[n-1, null]]}]\n"
                                  "workload: [{data: a, reads: 50mb}]\nexpect: [peak_slowdown < 2, slow_time == 0]\n",
                                  -1, NULL));
}

TestSuite(slowdown, .init = enter_with_scenario, .fini = leave_scratch, .timeout = 120);

Test(slowdown, a_run_says_and_charts_it)
{
    assert_says("shardsim run s.yaml -o out; test $? = 1 && test -s out/charts/slowdown.svg", 0,
                "Clients     requests take up to 2.33 times as long as without copying, and over twice as long for 2m");
    assert_never_says("shardsim run s.yaml --no-report --set 'data.a.placement=[[n-1, n-2]]'", "Clients");
}

Test(slowdown, a_sweep_of_the_rate_charts_it_against_the_time_of_the_job)
{
    assert_says("shardsim sweep s.yaml -o out --vary " RATE "=10mb,40mb", 0,
                "peak_slowdown goes from 1.22 at 10mb to 2.33");
    assert_says("cat out/charts/trade_off.svg", 0, "Recovery time against slowdown");
    assert_says("shardsim sweep s.yaml -o out --set 'data.a.placement=[[n-1, n-2]]' --vary " RATE "=10mb,40mb"
                " --set 'events=[{at: 1m, drain: {nodes: n-1}}]' && cat out/charts/trade_off.svg",
                0, "Finish time against slowdown");
}

Test(slowdown, searches_can_ask_for_it)
{
    assert_says("shardsim plan s.yaml --no-report --least nodes.n.disk.read=100mb..200mb:10mb", 0, "seed is 110mb");
    assert_says("shardsim tune s.yaml --no-report --minimise recovery_time --vary " RATE "=10mb,30mb,40mb", 0,
                "is 3m 25s, at " RATE "=30mb");
    assert_says("shardsim audit s.yaml --no-report --each node --json; test $? = 1", 0, "\"peak_slowdown\"");
}

Test(slowdown, advice_lowers_the_rate_and_gives_the_slowdown_of_each_remedy)
{
    assert_says("shardsim advise s.yaml -o out --allow settings", 0, "set " RATE " to ");
    assert_says("cat out/report.html", 0, "; the peak without the remedy is 2.33.");
    assert_says("cat out/runbook.md", 0, "Clients: requests take up to 1.");
    assert_says("cat out/summary.json", 0, "\"peak_slowdown_before\"");
}
