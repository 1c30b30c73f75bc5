/* What the parts of this folder share: the data sets that have a lifecycle, and where each stands in it. */
#pragma once

#include "models/cluster/mutable.h"

typedef struct Managed Managed;

typedef struct {
    const DataSpec *spec;
    const WorkloadSpec *workload; /* from an event, or NULL */
    uint32_t made;
} Stream;

typedef enum {
    WAIT_NONE,
    WAIT_FOR_TIME,
    WAIT_FOR_CLUSTER,
    WAIT_FOR_PRIMARIES, /* of any data set, as the system takes no step without them */
    WAIT_TO_RETRY,
    WAIT_FAILED
} Wait;

struct Managed {
    uint32_t number;
    DataId data;
    const LifecyclePolicy *policy;
    Stream *stream;       /* or NULL */
    SettingList settings; /* its own, as they stand now; a successor inherits them */
    bool holds_run;       /* a run without a duration waits for its steps */

    const LifecycleStep *step;
    SimTime made_ns, rolled_ns; /* the latter is SIM_NEVER until then */
    SimTime phase_ns, action_ns, step_ns;
    SimTime polled_ns; /* the last poll that it has used */

    Wait wait;
    Timer timer;
    bool is_counted, is_filling; /* among `timers`, and in `filling` */
    uint32_t refusals;
    char *refusal; /* the last of this action, or NULL */
    NodeId gathering_node;
    DataId successor;
};

struct Lifecycles {
    Arena *arena;
    Polling polling;
    GPtrArray *managed, *by_data;
    GHashTable *streams; /* by their entries */
    GPtrArray *watching; /* those that wait for the cluster */
    GPtrArray *filling;  /* those that wait for a size */
    GPtrArray *retrying;
    uint32_t timers;
    bool stopped;
};

/* At the first step of the entry's policy, and without a data set. */
Managed managed_start(const DataSpec *spec, Stream *stream, SimTime made_ns);
/* Keeps a copy of `start`, as the lifecycle of that data set. */
Managed *managed_add(Cluster *cluster, Managed start, DataId data);
/* NULL if the data set has no lifecycle. */
Managed *managed_of(const Cluster *cluster, DataId data);
void managed_attach(Cluster *cluster, Managed *managed, DataId data);
void managed_go_to(Managed *managed, const LifecycleStep *step, SimTime now_ns);
/* Changes the data set's settings. */
void managed_set(Cluster *cluster, Managed *managed, SettingList values);
/* The first step after the present action. */
const LifecycleStep *managed_next_action(const Managed *managed);

static inline bool managed_takes_writes(const Managed *managed)
{
    return managed->stream && managed->rolled_ns == SIM_NEVER;
}

/* Made if need be. */
Stream *stream_of(Cluster *cluster, const DataSpec *spec);
