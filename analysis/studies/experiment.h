/* A study that is yet to be run: its checked points, and the way to carry out any one run. */
#pragma once

#include "analysis/metrics/expect.h"
#include "analysis/studies/study.h"
#include "models/plugin/plugin.h"
#include "models/upstream/upstream.h"

/* The texts are as typed. Lists end with NULL, or are NULL. */
typedef struct {
    StudyKind kind;
    const char *path;
    const char *const *overrides; /* KEY=VALUE, for every point */
    const char *const *varied;    /* KEY=VALUES; a plan has one */
    const char *policy;           /* a plug-in for every point, or NULL */
    const char *upstream;         /* the HOME of an installation, or NULL */
    bool lockstep;
    uint64_t first_seed;
    size_t seeds; /* how many; 0 for the scenario's own one */
} ExperimentRequest;

typedef struct {
    ExperimentRequest request; /* borrowed */
    GString *source;           /* the file is read once, so that editing it does not touch a running study */
    GPtrArray *policies;       /* Plugin, from --policy or --vary policy= */
    Upstream *upstream;        /* or NULL */
    Study *study;
    GPtrArray *notes;  /* the points' notes for the user, each once */
    char *fingerprint; /* of all that decides the runs' results */
} Experiment;

/* Loads and checks every point. Errors are INPUT_ERRORs. */
Experiment *experiment_new(const ExperimentRequest *request, GError **error);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

/* What is kept from one run to the next. Starts zeroed. */
typedef struct {
    size_t point;
    Scenario *scenario;
    Expectations *expectations;
    UpstreamWorker worker;
} Workbench;

void workbench_free(Workbench *bench);

/* The run's summary for study_take_run; the caller frees it. Data that do not fit are a result, not an error.
 * Threads may call this at once, each with its own bench. */
char *experiment_run(const Experiment *experiment, size_t run, Workbench *bench, GError **error);

/* Whether one of these --set values, which end with NULL, is the seed. */
bool overrides_set_seed(const char *const *overrides);
