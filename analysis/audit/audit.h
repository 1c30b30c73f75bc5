/* An audit fails each node, and each value of some labels, for good, and ranks the failures by their harm. */
#pragma once

#include "analysis/studies/runner/runner.h"

#define AUDIT_KIND_NODE "node"

typedef struct {
    const char *const *kinds; /* AUDIT_KIND_NODE or labels; ends with NULL. NULL for the default */
    SimTime at_ns;            /* SIM_NEVER: once the scenario's own events are over */
    SimTime follow_ns;        /* SIM_NEVER: see schedule.h */
    uint64_t first_seed;
    size_t seeds; /* how many; 0 for the scenario's own one */
} AuditRequest;

typedef struct {
    const char *name;
    GArray *labels; /* Label */
} AuditNode;

/* The better first. Unavoidable: the lines fail only for copies that no placement could give a node. */
typedef enum { VERDICT_HOLDS, VERDICT_UNAVOIDABLE, VERDICT_FAILS } AuditVerdict;

typedef struct {
    const char *kind, *failed;
    const char *event;        /* the --set that makes it happen; the same for failures of the same nodes */
    bool loses_masters;       /* it leaves no majority of the master-eligible nodes */
    size_t seeds, seeds_held; /* on which its nodes were there to fail, and on which every line held */

    /* On its worst seed. */
    json_t *summary;
    AuditVerdict verdict;
    uint64_t seed;
    SimTime at_ns;
    const char *const *overrides; /* all that turn the original into this run; ends with NULL */
} Failure;

typedef struct {
    AuditRequest request; /* with the seeds filled in */
    Original *original;   /* borrowed */
    const Scenario *scenario;
    const char *default_lines; /* the --set that gives it expect lines, or NULL if it has its own */
    GPtrArray *notes;          /* for the user, each once */

    GArray *nodes;                   /* AuditNode: those that were there to fail, on the first seed */
    GPtrArray *failures;             /* Failure, worst first */
    GPtrArray *lines_failed_before;  /* messages of those that fail without any failure, and with every one */
    SimTime first_at_ns, last_at_ns; /* over the seeds */
    SimTime follow_ns;               /* the least for which a failure was followed; see schedule.h */
    Arena *arena;
} Audit;
