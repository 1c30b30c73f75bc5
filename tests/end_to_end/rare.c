#include "tests/support/program.h"

TestSuite(rare, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define WRITE                                                                                                          \
    "echo '{duration: 1d, nodes: [{name: n, count: 2}], data: [{name: d, shards: 1, shard_size: 1mb}], "               \
    "faults: [{name: disk, mtbf: 1000d, mttr: {fixed: 2d}, wipe: true}], expect: [loss_chance < 1e-7]}' > r.yaml && "
#define SWEEP "shardsim sweep r.yaml --vary faults.disk.mtbf=1000d,10000d "
#define RARE SWEEP "--rare --runs 500 --no-report "
#define SAME_AS_ONE " && cmp one/summary.json out/summary.json && cmp one/results.h5 out/results.h5 && echo same"

Test(rare, jobs_ranks_and_resuming_change_nothing)
{
    assert_says(WRITE RARE "--jobs 1 -o one && " RARE "--jobs 3 -o out" SAME_AS_ONE, 0, "same");
    assert_says("rm -r out; ulimit -f 200; " RARE "-o out", 3, "journal");
    assert_says(RARE "-o out 2>&1 | grep resuming" SAME_AS_ONE, 0, "same");
    g_setenv("UCX_TLS", "self,sm", TRUE);
    g_setenv("ASAN_OPTIONS", "detect_leaks=0", TRUE); /* MPI keeps memory to the end */
    assert_says("rm -r out; mpirun -n 2 " RARE "-o out" SAME_AS_ONE, 0, "same");
}

Test(rare, the_estimate_is_judged_saved_and_charted_and_the_runs_stay_plain)
{
    assert_says(WRITE RARE
                "-o one > text && grep -E '^1000d +fails$' text && grep -E '^10000d +holds$' text && cat text",
                0, "The chance of losing data goes from");
    assert_says(SWEEP "--no-report -o out && shardsim export one --table runs > rare.csv && "
                      "shardsim export out --table runs | cmp - rare.csv && echo same",
                0, "same");
    assert_says("shardsim report one && grep -q 'log scale' one/charts/loss_chance.svg && test -s one/charts/mttdl.svg "
                "&& grep -o '<th>forced runs' one/report.html",
                0, "forced runs");
}

Test(rare, it_needs_random_faults_and_a_sound_budget)
{
    assert_says("shardsim sweep loss.yaml --rare", 2, "--rare needs faults that come at random");
    assert_says(WRITE "shardsim sweep r.yaml --rare --vary 'faults.disk.mtbf=1y,{fixed: 1y}'", 2,
                "there are none at faults.disk.mtbf={fixed: 1y}");
    assert_says("shardsim sweep r.yaml --rare --runs 10", 2, "not a whole number from 500 to");
    assert_says("shardsim sweep r.yaml --runs 1000", 2, "it is the budget of --rare");
}
