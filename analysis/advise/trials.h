/* Remedies, simulated on every seed and judged. None is run twice. */
#pragma once

#include "analysis/advise/goal.h"
#include "analysis/advise/remedy.h"
#include "analysis/studies/runner/runner.h"

typedef struct {
    Remedy remedy;
    json_t *summaries; /* by seed; NULL if the scenario does not load with it */
    const char *harm;  /* why it is no remedy, whatever the lines say; or NULL */
    double gap;        /* the mean of aim_gap */
    bool moves_examined;
} Trial;

typedef struct {
    Original *original;
    Runner *runner;
    Aim aim;
    const char *lines; /* a --set value that gives the scenario its lines, or NULL */
    uint64_t first_seed;
    size_t seeds;
    Arena *arena;

    const Trial *untreated; /* the first that was tried */
    GHashTable *known;      /* Trial, by its events */
    GPtrArray *all;         /* Trial, in order */
    size_t runs;
    GError *error; /* the first. Nothing is run after it, and every trial fails */
} Trials;

/* One Trial for each Remedy. */
GPtrArray *trials_run(Trials *trials, const GArray *remedies);
Trial *trials_run_one(Trials *trials, Remedy remedy);
/* The scenario with the remedy's events. */
Scenario *trials_load(Trials *trials, Remedy remedy, GError **error);

static inline bool trial_serves(const Trial *trial)
{
    return !trial->harm && trial->gap == 0;
}

/* Over the seeds; NAN if it is null on any. */
double trial_mean(const Trial *trial, const char *key);
/* At the end of the first seed. */
double trial_copies(const Trial *trial);
/* Moved, rebuilt or sent in vain. */
double trial_copied_bytes(const Trial *trial);
