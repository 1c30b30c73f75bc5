/* The filling of one copy. A policy opens a transfer, runs its stages one after another, and finishes or cancels it. */
#pragma once

#include "models/cluster/cluster.h"

typedef enum {
    PURPOSE_MOVE,
    PURPOSE_REBUILD,
    PURPOSE_FIRST_COPY, /* of a new data set */
    PURPOSE_CATCH_UP,   /* of a copy that the node still has */
} Purpose;

typedef struct {
    ShardId shard;
    NodeId sender; /* the same as `to`, if nothing is sent */
    NodeId to;
    NodeId leaving; /* for a move: the node that gives the copy up */
    Purpose purpose;
    const char *reason; /* from recorder_reason */
    uint32_t owner;     /* the policy's own */
} TransferPlan;

enum {
    STAGE_READS = 1,  /* the sender's disk */
    STAGE_SENDS = 2,  /* both NICs and the uplinks between */
    STAGE_WRITES = 4, /* the receiver's disk */
    STAGE_STORES = 8, /* and the bytes take up space there */
};

/* Waits, then moves its bytes. It does not end while either node is out of reach. */
typedef struct {
    SimTime delay_ns;
    double bytes;
    unsigned path;
    LinkId limiters[2];
    size_t limiter_count;
} Stage;

typedef struct {
    TransferPlan plan; /* the policy may change purpose and leaving; shard is ID_NONE in a free slot */
    SimTime start_ns;
    double sent_bytes, stored_bytes; /* by stages that have ended */
    Stage stage;
    FlowId flow;
    Timer timer;
    bool awaits_contact;
} Transfer;

static inline Transfer *cluster_transfer(const Cluster *cluster, TransferId transfer)
{
    return &g_array_index(cluster->transfers, Transfer, transfer);
}

/* The receiver has no copy, or an idle one. */
TransferId transfer_open(Cluster *cluster, TransferPlan plan);
/* No stage is running. The policy's stage_done follows, never from within this call. */
void transfer_run(Cluster *cluster, TransferId id, Stage stage);
/* The copy serves. The policy itself retires the copy that is leaving. */
void transfer_finish(Cluster *cluster, TransferId id);
/* What had arrived is deleted. What the node had before stays, idle. */
void transfer_cancel(Cluster *cluster, TransferId id);
/* Throws the progress away, and keeps the transfer open for a new first stage. */
void transfer_restart(Cluster *cluster, TransferId id, NodeId sender);

/* A link for Stage.limiters. `name` is static, and is what `bottleneck` reports. */
LinkId limiter_new(Cluster *cluster, const char *name, double rate_bytes_s);

/* Of the running stage, if it stores. */
typedef struct {
    double written_bytes, awaited_bytes, rate_bytes_s;
} Arrival;
Arrival transfer_arrival(const Cluster *cluster, TransferId id);
/* What its stage has yet to put on the disk, even while that has not begun to flow. */
double transfer_unstored_bytes(const Cluster *cluster, TransferId id);
/* What the running stage has put on the wire. */
double transfer_sending_bytes(const Cluster *cluster, TransferId id);

/* For this block and the run loop. */
Arrival flow_arrival(const Cluster *cluster, FlowId flow, double bytes);
void transfer_flow_done(Cluster *cluster, TransferId id);
/* A node is back: ends the stages that waited for that. */
void transfers_resume(Cluster *cluster);
