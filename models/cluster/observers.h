/* How a change goes up to the load, the events and the probes. wiring.c lists the observers, in the order in which
 * they are called. A probe gets a const cluster, so it can change nothing but its own state and the record. */
#pragma once

#include "models/cluster/cluster.h"

/* It holds only functions, and any may be NULL. */
struct ClusterObserver {
    /* These may change the cluster. */
    void (*node_labelled)(Cluster *cluster, NodeId node); /* it is new, or has new labels */
    void (*node_halted)(Cluster *cluster, NodeId node);   /* it is lost or removed, or its disk is full */
    void (*load_stepped)(Cluster *cluster);               /* along its curves */
    void (*data_deleting)(Cluster *cluster, DataId data);
    void (*shard_deleting)(Cluster *cluster, ShardId shard);
    /* These two come between shard_begin_change and shard_end_change. */
    void (*shard_divided)(Cluster *cluster, ShardId shard, ShardId piece, double share);
    void (*shards_combined)(Cluster *cluster, ShardId source, ShardId target);

    /* These are for probes. */
    void (*started)(const Cluster *cluster); /* the data is placed as at time 0 */
    void (*event_began)(const Cluster *cluster);
    void (*last_listed_event_began)(const Cluster *cluster);
    void (*spell_began)(const Cluster *cluster); /* at an event, a phase or a rest: later moves have a new cause */
    void (*settings_changing)(const Cluster *cluster);
    void (*settings_changed)(const Cluster *cluster);
    void (*node_touched)(const Cluster *cluster, NodeId node); /* its speed, load, state or disk has changed */
    void (*disk_peaked)(const Cluster *cluster, NodeId node, double used_bytes);
    /* Its use or growth has changed. `awaited_bytes` are still to come by transfers and merges. */
    void (*disk_changed)(const Cluster *cluster, NodeId node, double used_bytes, double awaited_bytes);
    void (*shard_short)(const Cluster *cluster, ShardId shard);  /* it has lost a copy, or wants another */
    void (*shard_ending)(const Cluster *cluster, ShardId shard); /* where it is now is its last placement */
    void (*flow_began)(const Cluster *cluster, TransferId transfer);
    void (*flow_ended)(const Cluster *cluster, TransferId transfer);
    void (*bytes_sent)(const Cluster *cluster, NodeId from, NodeId to, double bytes);
    void (*transfer_ended)(const Cluster *cluster, const Transfer *transfer, bool finished);
    void (*instant_ended)(const Cluster *cluster);              /* all that was due has happened */
    void (*time_passes)(const Cluster *cluster, SimTime to_ns); /* nothing happens until then */
};

/* The first of the arguments is the cluster. */
#define CLUSTER_NOTIFY(change, ...) CLUSTER_NOTIFY_OF(change, (__VA_ARGS__), __VA_ARGS__, 0)
#define CLUSTER_NOTIFY_OF(change, arguments, cluster, ...)                                                             \
    do {                                                                                                               \
        for (const ClusterObserver *each = (cluster)->observers; each->change; each++)                                 \
            each->change arguments;                                                                                    \
    } while (0)
