/* --upstream pd as a user meets it: with a stand-in for the bridge, and with the real one if it has been built. */
#include "tests/cli/program.h"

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

Test(pd_bridge, a_case_meets_its_expectations)
{
    if (!g_file_test(PROGRAM "-pd", G_FILE_TEST_IS_EXECUTABLE))
        cr_skip_test("the target pd-bridge has not been built");
    assert_says("shardsim" ARGUMENTS CASE("better-location"), 0, "pd with PD 7179657d129b");
}
