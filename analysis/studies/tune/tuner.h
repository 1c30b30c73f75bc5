/* A tuning: spends a number of runs on finding the point of a grid that serves with the least of a figure. What it runs
 * depends on the results alone, so it is the same for any number of jobs and after a resumption. */
#pragma once

#include "analysis/studies/experiment.h"

typedef struct {
    const char *figure; /* as typed */
    size_t most_runs;   /* 0 for the default */
} TunerRequest;

typedef struct Tuner Tuner;

/* Describes the experiment's study. Errors are INPUT_ERRORs. */
Tuner *tuner_new(Experiment *experiment, Original *original, TunerRequest request, GError **error);
void tuner_free(Tuner *tuner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuner, tuner_free)

/* Ends with the study concluded. It may add to the experiment's notes. */
bool tuner_run(Tuner *tuner, Runner *runner, GError **error);
