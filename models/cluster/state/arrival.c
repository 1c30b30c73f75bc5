#include "models/cluster/state/arrival.h"

#include "sim/util/ids.h"

static Arrival flow_arrival(const Cluster *cluster, FlowId flow, double bytes)
{
    double written = bandwidth_flow_sent(cluster->bandwidth, flow, cluster_now(cluster));
    return (Arrival){ written, bytes - written, bandwidth_flow_rate(cluster->bandwidth, flow) };
}

Arrival merge_arrival(const Cluster *cluster, NodeId id)
{
    const Node *node = cluster_node(cluster, id);
    return node->merge_flow == FLOW_NONE ? (Arrival){ 0 } : flow_arrival(cluster, node->merge_flow, node->merge_bytes);
}

Arrival transfer_arrival(const Cluster *cluster, TransferId id)
{
    const Transfer *transfer = cluster_transfer(cluster, id);
    if (transfer->flow == FLOW_NONE || !(transfer->stage.path & STAGE_STORES))
        return (Arrival){ 0 };
    return flow_arrival(cluster, transfer->flow, transfer->stage.bytes);
}

double transfer_unstored_bytes(const Cluster *cluster, TransferId id)
{
    const Transfer *transfer = cluster_transfer(cluster, id);
    if (!(transfer->stage.path & STAGE_STORES))
        return 0;
    return transfer->stage.bytes - transfer->stored_bytes - transfer_arrival(cluster, id).written_bytes;
}

static double flowed_bytes(const Cluster *cluster, TransferId id, unsigned path)
{
    const Transfer *transfer = cluster_transfer(cluster, id);
    if (transfer->flow == FLOW_NONE || !(transfer->stage.path & path))
        return 0;
    return bandwidth_flow_sent(cluster->bandwidth, transfer->flow, cluster_now(cluster));
}

double transfer_sending_bytes(const Cluster *cluster, TransferId id)
{
    return flowed_bytes(cluster, id, STAGE_SENDS);
}

double transfer_fetching_bytes(const Cluster *cluster, TransferId id)
{
    return flowed_bytes(cluster, id, STAGE_FETCHES);
}

Arrival node_arrival(const Cluster *cluster, NodeId id)
{
    const GArray *incoming = cluster_node(cluster, id)->incoming;
    Arrival sum = merge_arrival(cluster, id);
    for (uint32_t i = 0; i < incoming->len; i++) {
        Arrival one = transfer_arrival(cluster, ids_at(incoming, i));
        sum.written_bytes += one.written_bytes;
        sum.awaited_bytes += one.awaited_bytes;
        sum.rate_bytes_s += one.rate_bytes_s;
    }
    return sum;
}
