/* The steps of an operator, before it is admitted (operator.Builder). Each function returns false if none can be made.
 */
#pragma once

#include "models/pd/core/step.h"
#include "models/pd/placement/rules.h"

typedef enum { KIND_REPLICA, KIND_REGION, KIND_LEADER, KIND_MERGE, KIND_HOT, KIND_ADMIN, OPERATOR_KINDS } OperatorKind;
typedef enum { PRIORITY_MEDIUM, PRIORITY_HIGH, PRIORITY_URGENT } Priority;

enum { MOST_STEPS = 4 * MOST_COPIES + 4 };

typedef struct {
    ShardId region;
    ShardId merge_with;
    OperatorKind kind;
    Priority priority;
    uint32_t count;
    Step steps[MOST_STEPS];
} OperatorBuilder;

void builder_start(OperatorBuilder *builder, ShardId region, OperatorKind kind, Priority priority);

bool builder_transfer(const PdCluster *pd, OperatorBuilder *builder, NodeId to);
/* `replaced` is the store of an orphan that the peer makes spare, or ID_NONE. */
bool builder_add(const PdCluster *pd, OperatorBuilder *builder, NodeId store, bool learner, NodeId replaced);
bool builder_set_role(const PdCluster *pd, OperatorBuilder *builder, NodeId store, bool learner);
/* Adds to the steps. `successor` takes the lead if the peer has it; ID_NONE leaves the choice to the builder. */
bool builder_remove(const PdCluster *pd, OperatorBuilder *builder, NodeId store, NodeId successor);
/* The successor may be `to`. */
bool builder_move(const PdCluster *pd, OperatorBuilder *builder, NodeId from, NodeId to, NodeId successor);
/* Moves the region's peers to the stores of `target`, and merges it into that. */
bool builder_merge(const PdCluster *pd, OperatorBuilder *builder, ShardId target);
