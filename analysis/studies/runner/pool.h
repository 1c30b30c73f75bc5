/* Threads that carry out an experiment's runs, in the order given.
 *
 * Not a GThreadPool, whose threads are never joined: each of ours owns a workbench with a child process, which dies
 * with that thread and must have been closed when pool_free returns. */
#pragma once

#include "analysis/studies/experiment.h"

typedef struct Pool Pool;

/* Has either a summary or an error. */
typedef struct {
    size_t run;
    char *json;
    GError *error;
} Finished;

void finished_free(Finished *finished);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finished, finished_free)

/* The cores that this process may use. */
unsigned pool_core_count(void);

Pool *pool_new(const Experiment *experiment, unsigned jobs, GError **error);
/* Waits for the runs that have begun, and drops the others. */
void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

void pool_give(Pool *pool, size_t run);
/* NULL if no run ends in that time. */
Finished *pool_take(Pool *pool, guint64 wait_us);
