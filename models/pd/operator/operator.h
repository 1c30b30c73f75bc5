/* Running operators (operator.Controller): admission, influence, dispatch and their ends. */
#pragma once

#include "models/pd/operator/operator_builder.h"

typedef struct {
    ShardId region; /* ID_NONE in a free slot */
    ShardId merge_with;
    OperatorKind kind;
    Priority priority;
    Step *steps;
    uint32_t count, current;
    uint32_t size_mib; /* at which its influence is booked */
    SimTime start_ns;
    Timer step_timer, deadline;
    const char *reason;
} Operator;

Operators *operators_new(void);
void operators_free(Operators *operators);

/* A store limit that cannot pay for an operator. */
typedef struct {
    NodeId store; /* ID_NONE if all can */
    StoreLimitKind kind;
    int cost;
} Shortage;

Shortage operator_shortage(const PdCluster *pd, const OperatorBuilder *builder);
/* False if it is refused: the region's operator has no lower priority, or tokens are short. Before time 0 the steps are
 * carried out at once. `reason` is from log_reason. */
bool operator_submit(PdCluster *pd, const OperatorBuilder *builder, const char *reason);

/* The region has reported: its operator, if it has one, goes on or is cancelled. */
void operator_dispatch(PdCluster *pd, ShardId region);
/* The same for every operator, when a store has gone down. */
void operators_review(PdCluster *pd);
void operator_cancel(PdCluster *pd, ShardId region);
/* Only if it is part of a merge. */
void operator_cancel_merge(PdCluster *pd, ShardId region);
/* Books the influence of the region's operator, if it has one, at the region's new size. */
void operator_follow_size(PdCluster *pd, ShardId region);

Addition operator_addition(const PdCluster *pd, ShardId region, NodeId store);
/* NULL if the region has none. */
const Operator *operator_of(const PdCluster *pd, ShardId region);

int operators_running(const PdCluster *pd, OperatorKind kind);
bool operators_any(const PdCluster *pd);
/* Whether an operator works on a region that still has a voter on a lost store, or too few voters. */
bool operators_mend_quorum(const PdCluster *pd);
