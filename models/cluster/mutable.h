/* Write access to the cluster's lists, which no other block has. */
#pragma once

#include "models/cluster/actions.h"

static inline Node *cluster_node_mut(Cluster *cluster, NodeId node)
{
    return &g_array_index(cluster->nodes, Node, node);
}

static inline Uplink *cluster_uplink_mut(Cluster *cluster, UplinkId uplink)
{
    return &g_array_index(cluster->uplinks, Uplink, uplink);
}

static inline DataSet *cluster_data_mut(Cluster *cluster, DataId data)
{
    return &g_array_index(cluster->data, DataSet, data);
}

static inline Shard *cluster_shard_mut(Cluster *cluster, ShardId shard)
{
    return &g_array_index(cluster->shards, Shard, shard);
}

static inline Copy *cluster_copy_mut(Cluster *cluster, CopyId copy)
{
    return &g_array_index(cluster->copies, Copy, copy);
}

static inline Transfer *cluster_transfer_mut(Cluster *cluster, TransferId transfer)
{
    return &g_array_index(cluster->transfers, Transfer, transfer);
}
