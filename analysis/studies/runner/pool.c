#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity
#include "analysis/studies/runner/pool.h"

#include <sched.h>

struct Pool {
    const Experiment *experiment;
    GAsyncQueue *waiting, *finished; /* of Finished. In `waiting`, the pool itself tells a thread to end */
    GPtrArray *threads;
};

void finished_free(Finished *finished)
{
    if (!finished)
        return;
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

static void *work(void *context)
{
    Pool *pool = context;
    g_auto(Workbench) bench = { 0 };
    for (void *next = g_async_queue_pop(pool->waiting); next != pool; next = g_async_queue_pop(pool->waiting)) {
        Finished *task = next;
        task->json = experiment_run(pool->experiment, task->run, &bench, &task->error);
        g_async_queue_push(pool->finished, task);
    }
    return NULL;
}

Pool *pool_new(const Experiment *experiment, unsigned jobs, GError **error)
{
    json_object_seed(0); /* before threads race to do it */
    g_autoptr(Pool) pool = g_new(Pool, 1);
    *pool = (Pool){ experiment, g_async_queue_new_full((GDestroyNotify)finished_free),
                    g_async_queue_new_full((GDestroyNotify)finished_free), g_ptr_array_new() };
    while (pool->threads->len < jobs) {
        GThread *thread = g_thread_try_new("runs", work, pool, error);
        if (!thread) {
            g_prefix_error(error, "cannot start %u jobs; ask for fewer with --jobs: ", jobs);
            return NULL;
        }
        g_ptr_array_add(pool->threads, thread);
    }
    return g_steal_pointer(&pool);
}

void pool_free(Pool *pool)
{
    if (!pool)
        return;
    for (guint i = 0; i < pool->threads->len; i++)
        g_async_queue_push_front(pool->waiting, pool);
    for (guint i = 0; i < pool->threads->len; i++)
        g_thread_join(pool->threads->pdata[i]);
    g_ptr_array_unref(pool->threads);
    g_async_queue_unref(pool->waiting);
    g_async_queue_unref(pool->finished);
    g_free(pool);
}

void pool_give(Pool *pool, size_t run)
{
    Finished *task = g_new0(Finished, 1);
    task->run = run;
    g_async_queue_push(pool->waiting, task);
}

Finished *pool_take(Pool *pool, guint64 wait_us)
{
    return g_async_queue_timeout_pop(pool->finished, wait_us);
}
