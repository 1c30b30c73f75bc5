/* Carries out batches of runs, on this machine's workers and on the other ranks. Every kind of study stands on it. A
 * run's summary does not depend on who ran it, when, or whether it branched off another. */
#pragma once

#include "analysis/studies/runner/journal.h"
#include "analysis/studies/runner/ranks.h"
#include "models/cluster/watch.h"

/* Over all batches so far. */
typedef struct {
    size_t done, needed;
    size_t resumed;  /* of those done: found in the journal */
    size_t branched; /* of those done: went on from another run's state */
    double left_s;   /* NAN until a run has ended */
} StudyProgress;

typedef struct {
    const Ranks *ranks;
    unsigned jobs;
    Journal *journal; /* or NULL */
    /* Called many times a second. False makes the batch fail at once. */
    bool (*progress)(StudyProgress progress, void *context);
    void *context;
    Forker forker;
} RunnerOptions;

/* Each variant on each seed. Runs are numbered by variant, and then by seed. */
typedef struct {
    const Variant *const *variants;
    size_t variant_count;
    uint64_t first_seed;
    size_t seed_count;
    /* Gets each run once, in any order. False if the text is no summary, as a torn line of the journal is not. */
    bool (*take)(size_t run, const char *summary, void *context);
    /* May be NULL. How many runs, from the first, are still wanted. Such a batch runs in order, and does not branch. */
    size_t (*count_needed)(void *context);
    void *context;
} Batch;

typedef struct Runner Runner;

/* Waits for the other ranks. The original must outlive it. */
Runner *runner_new(Original *original, const RunnerOptions *options, GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

/* For a run that a search makes itself between batches, so that it can be cancelled as they can. */
RunWatch runner_watch(Runner *runner);
/* Has the progress count this many runs after those of the next batch. */
void runner_foresee(Runner *runner, size_t runs);
/* After an error, the runner can only be freed. */
bool runner_run(Runner *runner, const Batch *batch, GError **error);
/* The same for a search that reads the results itself: an array of the summaries, by variant and then by seed. */
json_t *runner_collect(Runner *runner, const Variant *const *variants, size_t variant_count, uint64_t first_seed,
                       size_t seed_count, GError **error);
