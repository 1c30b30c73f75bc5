/* The cluster at the moment of an audit's failures, on one seed, and what there is to fail. It takes one run. */
#pragma once

#include "analysis/audit/harm.h"

typedef struct {
    SimTime at_ns;
    EarlierLosses losses;
    GArray *nodes;       /* AuditNode */
    GArray *failures;    /* Failure, with only its kind, name, event and `loses_masters` */
    GPtrArray *messages; /* for each expect line: why it fails at that moment, or NULL */
} Survey;

/* All of it is the audit's, whose notes it adds to. */
bool survey_take(Audit *audit, uint64_t seed, RunWatch watch, Survey *survey, GError **error);
