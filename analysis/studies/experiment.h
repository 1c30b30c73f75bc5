/* A study that is yet to be run: its keys, and for a sweep or plan its checked points, each a variant of the original.
 */
#pragma once

#include "analysis/studies/runner/runner.h"
#include "analysis/studies/study.h"

typedef struct {
    StudyKind kind;
    const char *const *varied; /* KEY=VALUES as typed; ends with NULL, or is NULL. A plan has one */
    uint64_t first_seed;
    size_t seeds;                /* how many; 0 for the scenario's own one */
    const char *const *baseline; /* a sweep's KEY=VALUE as typed; ends with NULL, or is NULL for the first point */
    bool keeps_nodes;            /* each run's summary has its row for every node */
    size_t rare_budget;          /* as a Study's; only for a sweep */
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

/* The parts of experiment_load, for a search that loads points as it goes. A point needs only its label and values. */
/* Without a point, every key has its first value. */
VariantSpec experiment_spec(const Experiment *experiment, const StudyPoint *point, Arena *arena);
/* Gives the study its name, seeds and expect lines. */
void experiment_describe(Experiment *experiment, const Scenario *scenario);
/* Fails if a plan or a tuning has too few seeds for one of its risk lines ever to hold. */
bool experiment_check_seeds(const Study *study, GError **error);
void experiment_collect_notes(Experiment *experiment, const StudyPoint *point, const Scenario *scenario);
/* The rows that the nodes take in each summary. */
double experiment_count_nodes(const Scenario *scenario);
/* Passes on an error of the loader, which knows every override as a --set. Returns false. */
bool experiment_refuse(const Study *study, const GError *cause, GError **error);
