/* --upstream pd as a user meets it: with a stand-in for the bridge, and with the real one if it has been built. */
#include "models/upstream/upstream.h"
#include "tests/support/program.h"
#include "tests/support/simulate.h"

TestSuite(pd_stand_in, .init = enter_scratch, .fini = leave_scratch, .timeout = 60);
TestSuite(pd_bridge, .init = enter_scratch, .fini = leave_scratch);

#define CASE(name) SOURCE_DIR "/tests/cases/pd/" name ".yaml"
/* A copy of the program, which has no bridge beside it. */
#define ALONE "cp \"$(command -v shardsim)\" alone && "
#define ARGUMENTS " run --no-report --upstream pd "

Test(pd_stand_in, a_missing_bridge_is_named_with_its_target)
{
    assert_says(ALONE "PATH=/none ./alone" ARGUMENTS CASE("better-location"), 2, "--target pd-bridge");
}

Test(pd_stand_in, lockstep_is_refused)
{
    assert_says("shardsim" ARGUMENTS "--lockstep " CASE("better-location"), 2, "it has no --lockstep");
}

Test(pd_stand_in, a_bridge_that_ends_is_quoted)
{
    assert_says(ALONE "printf '#!/bin/sh\\necho no such rule >&2\\n' >shardsim-pd && chmod +x shardsim-pd && "
                      "./alone" ARGUMENTS CASE("better-location"),
                3, "no such rule");
}

/* This bridge ends in the first run, and answers in the second. */
Test(pd_stand_in, a_bridge_that_ends_is_replaced_for_the_next_run)
{
    assert_says("printf '#!/bin/sh\\nmkdir once && exit\\nwhile read -r line; do echo {}; done\\n' >shardsim-pd && "
                "chmod +x shardsim-pd",
                0, "");
    g_autofree char *path = g_strconcat(g_getenv("SCRATCH"), ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, TRUE);
    g_autoptr(Upstream) upstream = upstream_open("pd", false, NULL);
    g_autoptr(Scenario) scenario = scenario_from("{system: pd, duration: 5s, nodes: [{name: n, count: 3}]}", NULL);
    g_auto(UpstreamWorker) worker = { 0 };
    cr_assert_null(upstream_run(upstream, &worker, scenario, &(RunOptions){ .seed = 1 }, NULL));
    g_autoptr(Record) record = upstream_run(upstream, &worker, scenario, &(RunOptions){ .seed = 1 }, NULL);
    cr_assert_not_null(record);
}

Test(pd_bridge, a_case_meets_its_expectations)
{
    if (!g_file_test(PROGRAM "-pd", G_FILE_TEST_IS_EXECUTABLE))
        cr_skip_test("the target pd-bridge has not been built");
    assert_says("shardsim" ARGUMENTS CASE("better-location"), 0, "pd with PD 7179657d129b");
}

Test(pd_bridge, one_bridge_serves_all_runs_of_a_sweep)
{
    if (!g_file_test(PROGRAM "-pd", G_FILE_TEST_IS_EXECUTABLE))
        cr_skip_test("the target pd-bridge has not been built");
    assert_says("shardsim sweep --no-report --upstream pd --seeds 2 --jobs 1 " CASE("better-location"), 0, "holds");
}
