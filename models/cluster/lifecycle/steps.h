/* What each kind of step waits for, and what it does. */
#pragma once

#include "models/cluster/lifecycle/managed.h"

typedef struct {
    /* Optional: whether the cluster is as the step needs it. */
    bool (*is_ready)(const Cluster *cluster, const Managed *managed);
    const char *awaits; /* the same in words */
    /* Optional. Returns the step that follows, or NULL with a refusal. */
    const LifecycleStep *(*take)(Cluster *cluster, Managed *managed, GString *refusal);
} StepRule;

extern const StepRule step_rules[LIFE_STEP_KINDS];

/* Whether the system would take the settings of the present step. */
bool steps_may_set(const Cluster *cluster, const Managed *managed, GString *refusal);
