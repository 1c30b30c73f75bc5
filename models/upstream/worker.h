/* An installation of a real system, and the child process that one worker has of it. */
#pragma once

#include "models/cluster/run.h"

typedef struct Upstream Upstream;
typedef struct Child Child;

/* What one worker keeps from run to run. Starts zeroed; the child starts with the first run. */
typedef struct {
    Child *child;
    uint64_t reroutes, other_decisions; /* answered so far; in lockstep, found equal */
    double reroute_cpu_s;               /* inside the real reroutes */
    /* For timing Java's reroutes. If not 0, the native model decides up to time 0, and after it all but every nth. */
    unsigned sample_every;
    uint64_t sampled_from; /* the reroutes after time 0, whoever decided them */
} UpstreamWorker;

struct Upstream {
    const char *system; /* the profile that the installation calls for */
    char *version;      /* "OpenSearch 2.19.1" */
    char *release;      /* "2.19.1", for the scenario's `version`; NULL if the system takes none */
    char **argv;        /* of the child */
    bool lockstep;      /* the native model decides, and the run fails at the first difference */
    Record *(*run)(const Upstream *upstream, UpstreamWorker *worker, const Scenario *scenario,
                   const RunOptions *options, GError **error);
};

void upstream_worker_clear(UpstreamWorker *worker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UpstreamWorker, upstream_worker_clear)
