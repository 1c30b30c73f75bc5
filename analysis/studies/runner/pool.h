/* The worker processes of one machine. They start as they are needed, and take tasks in the order given. */
#pragma once

#include "analysis/studies/runner/worker.h"

typedef struct Pool Pool;

/* The cores that this process may use. */
unsigned pool_core_count(void);

/* At most `jobs` runs go on at once, branches included. */
Pool *pool_new(Original *original, unsigned jobs, Forker forker);
/* Drops the tasks that are left. */
void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

/* Takes the text of a Task. */
void pool_give(Pool *pool, char *task);
/* The text of a Reply, or NULL if none comes in that time; the caller frees it. A worker that cannot start, or dies,
 * gives a reply with an error. */
char *pool_take(Pool *pool, int wait_ms);
