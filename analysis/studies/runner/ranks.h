/* The processes that share a study. Rank 0 hands out the runs and alone writes anything; the others only run.
 *
 * Without an MPI launcher there is one rank, and no MPI library is loaded.
 */
#pragma once

#include "analysis/studies/mpi/transport.h"
#include "analysis/studies/runner/task.h"
#include "analysis/studies/runner/worker.h"

/* So that a worker never waits for its next task. */
enum { TASKS_IN_HAND_PER_JOB = 2 };
/* A blocking receive would spin on a core that a run could use. */
enum { RANKS_POLL_MS = 1 };

typedef struct {
    const Transport *transport; /* NULL without MPI */
    int rank, size;
} Ranks;

bool ranks_join(Ranks *ranks, GError **error);
/* Rank 0 dismisses the others, and waits for them. */
void ranks_leave(Ranks *ranks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranks, ranks_leave)

/* All that the other ranks do, until they are dismissed. Their errors go to rank 0. */
void ranks_serve(const Ranks *ranks, const OriginalRequest *request, unsigned jobs, Forker forker);

/* The rest is for rank 0. `free_hands` counts, by rank, the further tasks that each can take. */

/* Waits until every rank has opened the same original. */
bool ranks_begin(const Ranks *ranks, const Original *original, size_t *free_hands, GError **error);
/* `task` is the text of one. */
void ranks_give(const Ranks *ranks, int rank, const char *task);
/* A reply from another rank, or NULL. */
Reply *ranks_take(const Ranks *ranks, size_t *free_hands);
