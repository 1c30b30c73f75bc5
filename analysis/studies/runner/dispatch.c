#include "analysis/studies/runner/dispatch.h"

#include "analysis/studies/assembly.h"

enum { PROGRESS_US = 100000 };

typedef struct {
    Study *study;
    const DispatchOptions *options;
    Pool *pool;
    size_t *free_hands; /* by rank */
    size_t next;        /* the runs before it are done or handed out */
    size_t done, done_here;
    gint64 start_us;
} Dispatcher;

/* One run to each rank in turn, so that a few long runs are spread too. */
static void hand_out(Dispatcher *dispatcher)
{
    const Ranks *ranks = dispatcher->options->ranks;
    size_t needed = study_runs_needed(dispatcher->study);
    for (; dispatcher->next < needed; dispatcher->next++) {
        if (dispatcher->study->runs[dispatcher->next].json)
            continue;
        int idlest = 0;
        for (int rank = 1; rank < ranks->size; rank++)
            if (dispatcher->free_hands[rank] > dispatcher->free_hands[idlest])
                idlest = rank;
        if (dispatcher->free_hands[idlest] == 0)
            return;
        dispatcher->free_hands[idlest]--;
        if (idlest == 0)
            pool_give(dispatcher->pool, dispatcher->next);
        else
            ranks_give(ranks, idlest, dispatcher->next);
    }
}

static Finished *take_next(Dispatcher *dispatcher)
{
    const Ranks *ranks = dispatcher->options->ranks;
    Finished *finished = ranks_take(ranks, dispatcher->free_hands);
    if (finished)
        return finished;
    finished = pool_take(dispatcher->pool, ranks->size > 1 ? RANKS_POLL_US : PROGRESS_US);
    dispatcher->free_hands[0] += finished != NULL;
    return finished;
}

static bool keep(Dispatcher *dispatcher, Finished *finished, GError **error)
{
    if (finished->error) {
        g_propagate_error(error, g_steal_pointer(&finished->error));
        return false;
    }
    bool taken = study_take_run(dispatcher->study, finished->run, finished->json);
    g_assert(taken);
    dispatcher->done++;
    dispatcher->done_here++;
    return journal_add(dispatcher->options->journal, finished->run, finished->json, error);
}

static void report_progress(const Dispatcher *dispatcher)
{
    StudyProgress progress = { .needed = study_runs_needed(dispatcher->study), .left_s = NAN };
    progress.done = MIN(dispatcher->done, progress.needed);
    double spent_s = (double)(g_get_monotonic_time() - dispatcher->start_us) / G_USEC_PER_SEC;
    if (dispatcher->done_here > 0)
        progress.left_s = spent_s / (double)dispatcher->done_here * (double)(progress.needed - progress.done);
    dispatcher->options->progress(progress, dispatcher->options->context);
}

static bool run_all(Dispatcher *dispatcher, GError **error)
{
    const Study *study = dispatcher->study;
    for (size_t awaited = 0; awaited < study_runs_needed(study); awaited++) {
        while (!study->runs[awaited].json && awaited < study_runs_needed(study)) {
            hand_out(dispatcher);
            g_autoptr(Finished) finished = take_next(dispatcher);
            if (finished && !keep(dispatcher, finished, error))
                return false;
            report_progress(dispatcher);
        }
    }
    return true;
}

bool dispatch_runs(Experiment *experiment, const DispatchOptions *options, GError **error)
{
    Study *study = experiment->study;
    g_autofree size_t *free_hands = g_new0(size_t, (size_t)options->ranks->size);
    Dispatcher dispatcher = { study, options, .free_hands = free_hands, .start_us = g_get_monotonic_time() };
    for (size_t i = 0; i < study->run_count; i++)
        dispatcher.done += study->runs[i].json != NULL;
    dispatcher.pool = pool_new(experiment, (unsigned)MIN(options->jobs, study->run_count), error);
    if (!dispatcher.pool)
        return false;
    free_hands[0] = options->jobs * RUNS_IN_HAND_PER_JOB;
    bool done = ranks_begin(options->ranks, experiment, free_hands, error) && run_all(&dispatcher, error);
    pool_free(dispatcher.pool);
    if (done)
        study_conclude(study);
    return done;
}
