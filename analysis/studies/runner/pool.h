/* Threads that carry out an experiment's runs, in the order given. */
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
