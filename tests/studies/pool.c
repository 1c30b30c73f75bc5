#include <criterion/criterion.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/studies/runner/pool.h"
#include "sim/util/signals.h"

/* One of the two threads has a run, and the other none. */
static bool signal_waits_after_a_pool(void)
{
    ExperimentRequest request = { STUDY_SWEEP, .path = SOURCE_DIR "/scenarios/rack-loss.yaml" };
    Pool *pool = pool_new(experiment_new(&request, NULL), 2, NULL);
    pool_give(pool, 0);
    const Finished *finished = pool_take(pool, 60 * G_USEC_PER_SEC);
    pool_free(pool);

    (void)signal(SIGINT, SIG_DFL);
    delay_signals();
    kill(getpid(), SIGINT);
    sigset_t pending;
    sigpending(&pending);
    return finished && finished->json && sigismember(&pending, SIGINT);
}

/* In a process of its own, as Criterion's threads would take the signal. */
Test(pool, its_threads_leave_ctrl_c_to_wait_for_a_save)
{
    pid_t child = fork();
    if (child == 0)
        _exit(signal_waits_after_a_pool() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    cr_assert_eq(status, 0);
}
