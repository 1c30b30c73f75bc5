/* How far the running stages of transfers and merges have come. */
#pragma once

#include "models/cluster/cluster.h"

/* Of the running stage, if it stores. */
typedef struct {
    double written_bytes, awaited_bytes, rate_bytes_s;
} Arrival;
Arrival transfer_arrival(const Cluster *cluster, TransferId id);
/* What the running stage has put on the wire. */
double transfer_sending_bytes(const Cluster *cluster, TransferId id);
/* What it has taken from the repository. */
double transfer_fetching_bytes(const Cluster *cluster, TransferId id);
/* Of the force merge on the node, if there is one. */
Arrival merge_arrival(const Cluster *cluster, NodeId id);
/* The sum of all that is being written to the node's disk. */
Arrival node_arrival(const Cluster *cluster, NodeId id);
