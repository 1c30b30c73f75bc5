/* The processes that share a study. Rank 0 hands out the runs and alone writes anything; the others only run.
 *
 * Without an MPI launcher there is one rank, and no MPI library is loaded.
 */
#pragma once

#include "analysis/studies/mpi/transport.h"
#include "analysis/studies/runner/pool.h"

/* So that a thread never waits for its next run. */
enum { RUNS_IN_HAND_PER_JOB = 2 };
/* A blocking receive would spin on a core that a run could use. */
enum { RANKS_POLL_US = 500 };

typedef struct {
    const Transport *transport; /* NULL without MPI */
    int rank, size;
} Ranks;

bool ranks_join(Ranks *ranks, GError **error);
/* Rank 0 dismisses the others, and waits for them. */
void ranks_leave(Ranks *ranks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranks, ranks_leave)

/* All that the other ranks do, until they are dismissed. Their errors go to rank 0. */
void ranks_serve(const Ranks *ranks, const ExperimentRequest *request, unsigned jobs);

/* The rest is for rank 0. `free_hands` counts, by rank, the further runs that each can take. */

/* Waits until every rank has loaded the same experiment. */
bool ranks_begin(const Ranks *ranks, const Experiment *experiment, size_t *free_hands, GError **error);
void ranks_give(const Ranks *ranks, int rank, size_t run);
/* A run that another rank finished, or NULL. */
Finished *ranks_take(const Ranks *ranks, size_t *free_hands);
