/* Carries out the runs that a study still needs, on this process's threads and on the other ranks. */
#pragma once

#include "analysis/studies/runner/journal.h"
#include "analysis/studies/runner/ranks.h"

typedef struct {
    size_t done, needed;
    double left_s; /* NAN until a run has ended */
} StudyProgress;

typedef struct {
    const Ranks *ranks;
    unsigned jobs;
    Journal *journal;
    /* Called many times a second. */
    void (*progress)(StudyProgress progress, void *context);
    void *context;
} DispatchOptions;

/* Ends with the study concluded. The result does not depend on who ran what, or in what order. */
bool dispatch_runs(Experiment *experiment, const DispatchOptions *options, GError **error);
