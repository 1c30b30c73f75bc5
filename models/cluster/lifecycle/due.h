/* When a step is due. It is computed from present sizes and rates, so that polls at which nothing can happen cost
 * nothing. */
#pragma once

#include "models/cluster/lifecycle/managed.h"

/* Of one copy, and as they grow by the second. */
typedef struct {
    double bytes, bytes_s;
    double documents, documents_s;
} Fill;

typedef struct {
    SimTime now_ns;
    Fill total;
    const Fill *shards; /* those that are or may become the largest */
    size_t shard_count;
    bool held_up; /* some of the writes are turned away, so it may fill later */
} Gauge;

/* Whether the step's time depends on the data set's size. */
bool due_depends_on_size(const Cluster *cluster, const LifecycleStep *step);
/* When the conditions of the present step are met at the earliest: not before the gauge's time, or SIM_NEVER. Sets
 * `next` to the step that would follow. */
SimTime due_by_gauge_ns(const Cluster *cluster, const Managed *managed, const Gauge *gauge, const LifecycleStep **next);
/* The same, by the data set as it is. */
SimTime due_ns(const Cluster *cluster, const Managed *managed, const LifecycleStep **next);
/* The first poll from that time on that the data set has not used. */
SimTime due_poll_ns(const Cluster *cluster, const Managed *managed, SimTime from_ns);
