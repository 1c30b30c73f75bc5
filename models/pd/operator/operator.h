/* Running operators (operator.Controller): admission, influence, dispatch and their ends. */
#pragma once

#include "models/pd/core/observers.h"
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

/* What operators ask of a region's leader in TiKV. */
typedef struct {
    bool (*take_step)(Pd *pd, ShardId region, const Step *step, const char *reason); /* false if refused for now */
    bool (*can_merge)(const Pd *pd, ShardId source, ShardId target);
    void (*merge)(Pd *pd, ShardId source, ShardId target);
} RegionCommands;

typedef void OperatorEndObserver(Pd *pd, ShardId region, OperatorKind kind, bool succeeded);

/* Lists like those of PdObservers. */
typedef struct {
    RegionObserver *const *started; /* tokens and influence have changed, before any region has */
    OperatorEndObserver *const *ended;
} OperatorObservers;

/* Both tables must outlive the result. */
Operators *operators_new(const RegionCommands *commands, const OperatorObservers *observers);
void operators_free(Operators *operators);

/* A bucket that cannot pay for a plan. */
typedef struct {
    NodeId store; /* ID_NONE if all can */
    StoreLimitKind kind;
    int cost;
} Shortage;

Shortage operator_shortage(const Pd *pd, const OperatorBuilder *builder);
/* False if it is refused: the region's operator has no lower priority, or tokens are short. Before time 0 the plan is
 * carried out at once. `reason` is from recorder_reason. */
bool operator_submit(Pd *pd, const OperatorBuilder *builder, const char *reason);

/* The region has reported: its operator, if it has one, goes on or is cancelled. */
void operator_dispatch(Pd *pd, ShardId region);
/* The same for every operator, when a store has gone down. */
void operators_review(Pd *pd);
void operator_cancel(Pd *pd, ShardId region);
/* Only if it is part of a merge. */
void operator_cancel_merge(Pd *pd, ShardId region);
/* Books the influence of the region's operator, if it has one, at the region's new size. */
void operator_follow_size(Pd *pd, ShardId region);

Addition operator_addition(const Pd *pd, ShardId region, NodeId store);
/* NULL if the region has none. */
const Operator *operator_of(const Pd *pd, ShardId region);

int operators_running(const Pd *pd, OperatorKind kind);
bool operators_any(const Pd *pd);
/* Whether an operator works on a region that still has a voter on a lost store, or too few voters. */
bool operators_mend_quorum(const Pd *pd);
