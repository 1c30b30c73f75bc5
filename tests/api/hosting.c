/* The library as a guest in another program: cancelling, threads, forks and linking. */
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/api/harness.h"

/* It would take hours. */
#define ENDLESS                                                                                                        \
    "duration: 30000d\n"                                                                                               \
    "nodes: [{name: n, count: 30}]\n"                                                                                  \
    "data: [{name: d, shards: 300, copies: 3, shard_size: 1mb}]\n"                                                     \
    "faults: [{name: disk, mtbf: 10d, mttr: 10m, wipe: true}]\n"

TestSuite(hosting, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

static bool count_down(void *calls_left, const ShardsimProgress *progress)
{
    cr_assert_gt(*(int *)calls_left, 0);
    cr_assert(progress->share >= 0 && progress->share <= 1 && *progress->detail);
    return --*(int *)calls_left > 0;
}

static int count_fork(void *count)
{
    ++*(int *)count;
    return fork();
}

Test(hosting, cancelling_leaves_no_result_and_no_worker)
{
    static const char *const lines[] = { "run --output=saved", "sweep --seeds=4 --jobs=2" };
    int forks = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(ShardsimRequest) request = request_of(lines[i], ENDLESS);
        int calls_left = 3;
        shardsim_request_on_progress(request, count_down, &calls_left);
        shardsim_request_on_fork(request, count_fork, &forks);
        assert_refused(request, SHARDSIM_STATUS_CANCELLED, "cancelled");
        cr_expect(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    }
    cr_expect_eq(forks, 2);
    cr_expect_not(g_file_test("saved", G_FILE_TEST_EXISTS));
}

static bool stop_at_second_word(void *stages, const ShardsimProgress *progress)
{
    g_string_append_printf(stages, "%d", progress->stage);
    return ((GString *)stages)->len < 2;
}

Test(hosting, a_run_can_be_cancelled_while_its_data_is_placed)
{
    g_autoptr(ShardsimRequest) request = request_of("run", ENDLESS);
    g_autoptr(GString) stages = g_string_new(NULL);
    shardsim_request_on_progress(request, stop_at_second_word, stages);
    assert_refused(request, SHARDSIM_STATUS_CANCELLED, "cancelled");
    cr_expect_str_eq(stages->str, "00");
}

/* Checksums of the files of a few runs and sweeps. */
static void *make_files(void *scenario)
{
    GString *sums = g_string_new(NULL);
    for (int round = 0; round < 6; round++) {
        ShardsimRequest *request = shardsim_request_new(round % 3 ? "run" : "sweep", NULL);
        shardsim_request_set_scenario(request, scenario);
        ShardsimResult *result = shardsim_execute(request, NULL);
        size_t size = 0;
        const char *bytes = shardsim_result_file(result, "results.h5", &size, NULL);
        g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)bytes, size);
        g_string_append(sums, sum);
        shardsim_result_free(result);
        shardsim_request_free(request);
    }
    return g_string_free(sums, FALSE);
}

Test(hosting, threads_that_share_a_scenario_get_what_one_gets)
{
    g_autoptr(ShardsimRequest) load = request_of("check", SMALL);
    g_autoptr(ShardsimScenario) scenario = shardsim_scenario_load(load, NULL);
    g_autofree char *alone = make_files(scenario);
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new(NULL, make_files, scenario);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        g_autofree char *together = g_thread_join(threads[i]);
        cr_expect_str_eq(together, alone);
    }
}

Test(hosting, it_exports_the_functions_of_its_header_and_no_more)
{
    assert_says("nm -D --defined-only '" LIBRARY "' | cut -d' ' -f3 | sort >exported &&"
                "grep -o 'shardsim_[a-z_]*(' '" SOURCE_DIR "/include/shardsim/shardsim.h' | tr -d '(' | sort -u |"
                "diff - exported && echo same",
                0, "same");
}

Test(hosting, the_example_of_the_manual_builds_and_runs)
{
    g_setenv("SANITIZERS", SANITIZED ? "-fsanitize=address,undefined" : "", TRUE);
    assert_says("sed -n '/^```c file=recover.c/,/^```$/{/^```/!p}' '" SOURCE_DIR "/docs/library.md' >recover.c &&"
                "cc -Wall -Wextra -Werror $SANITIZERS -I'" SOURCE_DIR "/include' recover.c '" LIBRARY "' -o recover &&"
                "shardsim examples node-loss && LD_LIBRARY_PATH=$(dirname '" LIBRARY "') ./recover node-loss.yaml",
                0, " s\nseed 3: ");
}
