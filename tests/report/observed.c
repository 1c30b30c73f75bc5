/* report --observed, and results whose scenario was made of several files. */
#include "tests/support/program.h"

TestSuite(observed, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define RUN "shardsim run loss.yaml -o out --no-report >verdict; "
#define OBSERVE(csv) "printf '" csv "' >seen.csv; shardsim report out --observed seen.csv"

Test(observed, series_are_drawn_over_the_simulated_ones)
{
    assert_says(
        RUN OBSERVE("Time;Missing copies;n-1 disk used (%%);n-2 disk used (%%)\\n"
                    "2026-01-01 10:00;0;1,5;2\\n2026-01-01 10:05;2;3;4\\n") " --observed-start '2026-01-01 09:59'",
        0, "report.html");
    assert_says("cat out/charts/observed_1.svg", 0, ">Missing copies, simulated and observed<");
    assert_says("grep -o '>n-., [a-z]*<' out/charts/observed_2.svg | tr -d '\\n'", 0,
                ">n-1, simulated<>n-1, observed<>n-2, simulated<>n-2, observed<");
    assert_says(
        "cp -r out other; shardsim report out other -o both --observed seen.csv && cat both/charts/observed_3.svg", 0,
        ">n-2, other<");
}

Test(observed, a_series_that_cannot_be_placed_is_refused)
{
    assert_says(RUN OBSERVE("time,cpu\\n0,1"), 2, "seen.csv:1:2: unknown series \"cpu\" (known: shard_skew");
    assert_says(OBSERVE("time,node,copies\\n0,m-1,1"), 2, "seen.csv:2:3: \"m-1 copies\" names no node of the run");
    assert_says(OBSERVE("time,fullest_disk\\n0,85"), 2, "seen.csv:2:2: fullest_disk: ");
    assert_says(OBSERVE("time,n-1 disk_used\\n0,85"), 2, "\"85\" is ambiguous");
    assert_says("shardsim report out --observed-start 1h", 2, "needs --observed");
}

Test(observed, a_result_outlives_the_files_of_its_scenario)
{
    assert_says("printf 'nodes: [{name: n, count: 2}]\\ndata: [{name: a}]\\nsettings: {transient: {cluster: {routing: "
                "{allocation.enable: none, rebalance.enable: none}}}}' >base.yaml; printf 't,a writes\\n0,1mb\\n1m,0' "
                ">load.csv;"
                "printf 'include: base.yaml\\nworkload: [{recorded: load.csv}]\\nexpect: [moves == 0]\\n"
                "settings: {cluster.routing: {allocation.enable: all}}' >what-if.yaml;"
                "shardsim run what-if.yaml -o out --no-report && rm *.yaml *.csv && shardsim report out",
                0, "report.html");
    assert_says("cat out/report.html", 0, "Expect lines that hold: 1 of 1.");
    assert_says("grep -o '[a-z]*.enable: [a-z]*' out/report.html | tr '\\n' ' '", 0,
                "rebalance.enable: none allocation.enable: all ");
}
