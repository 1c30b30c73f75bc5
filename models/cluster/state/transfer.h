/* The filling of one copy. actions.h has what a policy does with it. */
#pragma once

#include "models/cluster/state/mutable.h"

/* Of the running stage, if it stores. */
typedef struct {
    double written_bytes, awaited_bytes, rate_bytes_s;
} Arrival;
Arrival transfer_arrival(const Cluster *cluster, TransferId id);
/* What the running stage has put on the wire. */
double transfer_sending_bytes(const Cluster *cluster, TransferId id);

/* Of the force merge on the node, if there is one. */
Arrival merge_arrival(const Cluster *cluster, NodeId id);
void transfer_flow_done(Cluster *cluster, TransferId id);
/* A node is back: ends the stages that waited for that. */
void transfers_resume(Cluster *cluster);
