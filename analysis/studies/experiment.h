/* A sweep or a plan that is yet to be run: its checked points, each a variant of the original. */
#pragma once

#include "analysis/studies/runner/runner.h"
#include "analysis/studies/study.h"

typedef struct {
    StudyKind kind;
    const char *const *varied; /* KEY=VALUES as typed; ends with NULL, or is NULL. A plan has one */
    uint64_t first_seed;
    size_t seeds; /* how many; 0 for the scenario's own one */
} ExperimentRequest;

typedef struct {
    ExperimentRequest request; /* borrowed */
    Original *original;        /* borrowed, once it is loaded */
    Study *study;
    const Variant **variants; /* by point */
    GPtrArray *notes;         /* the points' notes for the user, each once */
} Experiment;

/* Reads the keys, which needs no file yet. Errors here and in loading are INPUT_ERRORs. */
Experiment *experiment_new(const ExperimentRequest *request, const OriginalRequest *original, GError **error);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

/* Loads and checks every point. */
bool experiment_load(Experiment *experiment, Original *original, GError **error);
/* Ends with the study concluded. */
bool experiment_run(Experiment *experiment, Runner *runner, GError **error);
