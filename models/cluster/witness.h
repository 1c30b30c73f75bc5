/* What a run's events did, act by act, for one who writes it down. A witness changes nothing. */
#pragma once

#include "models/cluster/cluster.h"

typedef enum {
    /* An operator performs these. */
    ACT_SET_CLUSTER,
    ACT_SET_DATA,
    ACT_SET_NODES, /* told before the settings change */
    ACT_MOVE,
    ACT_DRAIN,
    ACT_REMOVE, /* of a node that a drain has emptied */
    ACT_ADD_NODES,
    ACT_STOP,
    ACT_START,
    ACT_RELABEL, /* told before the labels change */
    ACT_CREATE_DATA,
    ACT_DELETE_DATA,
    ACT_FORCE_MERGE,
    OPERATOR_ACTS,

    ACT_CIRCUMSTANCE = OPERATOR_ACTS, /* a fault, or a change of load */
    ACT_LIFECYCLE_SET,
    ACT_REFUSED,
} ActKind;

typedef struct {
    ShardId shard;
    NodeId from, to;
} ManualMove;

/* Its lists last only for the call. */
typedef struct {
    ActKind kind;
    const EventSpec *event;  /* NULL if it is the system that acts, or a retention that ends */
    const uint32_t *targets; /* nodes or data sets, by the kind */
    uint32_t count;          /* of the targets, or of the moves */
    const ManualMove *moves;
    SettingList settings;
    const char *refusal;
} Act;

typedef struct Witness {
    void (*acted)(void *context, const Cluster *cluster, const Act *act);
    /* All that was due has happened. Events that wait for one of these states come next. */
    void (*instant_ended)(void *context, const Cluster *cluster, bool settled, bool recovered);
    /* The record has its outcome. */
    void (*run_ended)(void *context, const Cluster *cluster);
    void *context;
} Witness;

static inline void witness_tell(const Cluster *cluster, Act act)
{
    if (cluster->witness && !cluster->closed)
        cluster->witness->acted(cluster->witness->context, cluster, &act);
}

static inline Act act_on(ActKind kind, const EventSpec *event, const GArray *targets)
{
    return (Act){ kind, event, (const uint32_t *)targets->data, .count = targets->len };
}
