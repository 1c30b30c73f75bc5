#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity
#include "analysis/studies/runner/pool.h"

#include <sched.h>

#include "sim/util/signals.h"

struct Pool {
    const Experiment *experiment;
    /* Exclusive, so all last until pool_free: a bench's child process dies with the thread that started it. */
    GThreadPool *threads;
    GAsyncQueue *idle_benches, *finished;
    /* GLib's threads outlive the pool, and must not take a Ctrl-C that waits for a save. So only runs take signals. */
    SignalDelay signals;
};

void finished_free(Finished *finished)
{
    g_free(finished->json);
    g_clear_error(&finished->error);
    g_free(finished);
}

/* GLib counts the machine's cores, of which a batch system may grant only some. */
unsigned pool_core_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : g_get_num_processors();
}

/* `task` is the run's number plus 1. */
static void work(void *task, void *context)
{
    Pool *pool = context;
    Workbench *bench = g_async_queue_try_pop(pool->idle_benches);
    bench = bench ? bench : g_new0(Workbench, 1);
    Finished *finished = g_new0(Finished, 1);
    finished->run = GPOINTER_TO_SIZE(task) - 1;
    end_signal_delay(&pool->signals);
    finished->json = experiment_run(pool->experiment, finished->run, bench, &finished->error);
    delay_signals();
    g_async_queue_push_front(pool->idle_benches, bench);
    g_async_queue_push(pool->finished, finished);
}

Pool *pool_new(const Experiment *experiment, unsigned jobs, GError **error)
{
    json_object_seed(0); /* before threads race to do it */
    g_auto(SignalDelay) delay = delay_signals();
    g_autoptr(Pool) pool = g_new(Pool, 1);
    *pool = (Pool){ experiment, NULL, g_async_queue_new_full((GDestroyNotify)workbench_free),
                    g_async_queue_new_full((GDestroyNotify)finished_free), delay };
    GError *cause = NULL;
    pool->threads = g_thread_pool_new(work, pool, (int)jobs, TRUE, &cause);
    if (cause)
        g_propagate_prefixed_error(error, cause, "cannot start %u jobs; ask for fewer with --jobs: ", jobs);
    return cause ? NULL : g_steal_pointer(&pool);
}

void pool_free(Pool *pool)
{
    if (pool->threads)
        g_thread_pool_free(pool->threads, TRUE, TRUE);
    g_async_queue_unref(pool->idle_benches);
    g_async_queue_unref(pool->finished);
    g_free(pool);
}

void pool_give(Pool *pool, size_t run)
{
    g_thread_pool_push(pool->threads, GSIZE_TO_POINTER(run + 1), NULL);
}

Finished *pool_take(Pool *pool, guint64 wait_us)
{
    return g_async_queue_timeout_pop(pool->finished, wait_us);
}
