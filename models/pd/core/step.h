/* One change that PD asks of a region's leader (operator.OpStep). */
#pragma once

#include "models/cluster/cluster.h"

typedef enum {
    STEP_ADD_LEARNER,
    STEP_PROMOTE,
    STEP_DEMOTE,
    STEP_TRANSFER,
    STEP_REMOVE,
    STEP_MERGE,
    STEP_AWAIT_MERGE
} StepKind;

typedef struct {
    StepKind kind;
    NodeId store;
    NodeId other;       /* the store that the lead, or the added peer's data, leaves; or ID_NONE */
    uint32_t allowance; /* in multiples of a fast step's */
} Step;

/* What a region's operator adds a peer on a store for. Without one, `leaving` is ID_NONE and `reason` NULL. */
typedef struct {
    NodeId leaving;
    const char *reason;
} Addition;
