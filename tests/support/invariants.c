#include "tests/support/invariants.h"

#include "models/cluster/policy.h"
#include "models/cluster/state/arrival.h"
#include "models/cluster/state/channels.h"
#include "models/cluster/state/shard.h"
#include "models/cluster/state/transfer.h"
#include "sim/util/ids.h"
#include "tests/support/sums.h"

/* Rates are kept in steps of 2^-16 bytes a second, and the error of each step adds up over time. */
#define RATE_ERROR 0.01

static const char *const channel_names[NODE_CHANNELS] = { "disk read", "disk write", "NIC in", "NIC out" };

typedef struct {
    uint32_t copies, serving, leaders, incoming;
    double bytes, read_bytes_s, write_bytes_s;
    double client_bytes_s[NODE_CHANNELS], copying_bytes_s[NODE_CHANNELS];
} NodeCount;

typedef struct {
    double in_bytes_s, out_bytes_s;
} UplinkCount;

/* The cluster's running sums, worked out afresh from its shards and transfers. */
typedef struct {
    const Cluster *cluster;
    NodeCount *nodes;
    UplinkCount *uplinks;
    uint64_t missing, unavailable;
    uint32_t filling, transfers;
    double open_sent_bytes;
} Recount;

static void count_replication(Recount *count, NodeId leader, NodeId follower, double bytes_s)
{
    count->nodes[leader].client_bytes_s[NIC_OUT] += bytes_s;
    for (size_t level = 0; level < count->cluster->scenario->uplink_count; level++) {
        UplinkId out = cluster_node(count->cluster, leader)->uplinks[level];
        UplinkId in = cluster_node(count->cluster, follower)->uplinks[level];
        if (in != out && out != ID_NONE)
            count->uplinks[out].out_bytes_s += bytes_s;
        if (in != out && in != ID_NONE)
            count->uplinks[in].in_bytes_s += bytes_s;
    }
}

static void count_serving_copy(Recount *count, ShardId id, NodeId node_id)
{
    const Cluster *cluster = count->cluster;
    const Shard *shard = cluster_shard(cluster, id);
    bool leads = shard->leader == node_id;
    Load load = shard_load(shard);
    double reads = load.read_bytes_s * (cluster->policy_type->reads_at_leader ? leads : 1.0 / shard->serving);
    int readers = 0;
    for (CopyId at = shard->first_copy; at != ID_NONE; at = cluster_copy(cluster, at)->next)
        readers += cluster_copy(cluster, at)->state == COPY_SERVING &&
                   cluster_node(cluster, cluster_copy(cluster, at)->node)->takes_reads;
    if (readers > 0)
        reads = cluster_node(cluster, node_id)->takes_reads ? load.read_bytes_s / readers : 0;
    double merging = load.write_bytes_s * cluster_data(cluster, shard->data)->storage.merge_amplification;
    NodeCount *node = &count->nodes[node_id];
    node->serving++;
    node->leaders += leads;
    node->bytes += shard_disk_bytes(cluster, id);
    node->read_bytes_s += reads;
    node->write_bytes_s += load.write_bytes_s;
    node->client_bytes_s[DISK_READ] += reads + merging;
    node->client_bytes_s[DISK_WRITE] += load.write_bytes_s + merging;
    node->client_bytes_s[NIC_IN] += load.write_bytes_s;
    node->client_bytes_s[NIC_OUT] += reads;
    if (!leads && shard->leader != ID_NONE)
        count_replication(count, shard->leader, node_id, load.write_bytes_s);
}

static char *count_copy(Recount *count, ShardId shard, CopyId id)
{
    const Copy *copy = cluster_copy(count->cluster, id);
    const Node *node = cluster_node(count->cluster, copy->node);
    if (copy_on(count->cluster, shard, copy->node) != copy)
        return g_strdup_printf("two copies on %s", node->name);
    if (copy->shard != shard || copy->place >= node->copies->len || ids_at(node->copies, copy->place) != id)
        return g_strdup_printf("a copy that %s does not list", node->name);
    if (copy->state == COPY_SERVING && node->state != NODE_UP)
        return g_strdup_printf("a copy that serves on %s, which is not up", node->name);
    count->nodes[copy->node].copies++;
    count->nodes[copy->node].bytes += copy->held_bytes;
    count->filling += copy->state == COPY_FILLING;
    if (copy->state == COPY_SERVING)
        count_serving_copy(count, shard, copy->node);
    return NULL;
}

static bool is_warming(const Cluster *cluster, ShardId shard)
{
    if (cluster_data(cluster, cluster_shard(cluster, shard)->data)->backing != BACKING_SNAPSHOT)
        return false;
    for (TransferId id = 0; id < cluster->transfers->len; id++)
        if (cluster_transfer(cluster, id)->plan.shard == shard && cluster_transfer(cluster, id)->flow != FLOW_NONE)
            return true;
    return false;
}

static char *count_shard(Recount *count, ShardId id)
{
    const Cluster *cluster = count->cluster;
    const Shard *shard = cluster_shard(cluster, id);
    int serving = 0;
    bool leader_serves = false;
    for (CopyId at = shard->first_copy; at != ID_NONE; at = cluster_copy(cluster, at)->next) {
        char *fault = count_copy(count, id, at);
        if (fault)
            return fault;
        const Copy *copy = cluster_copy(cluster, at);
        serving += copy->state == COPY_SERVING;
        leader_serves |= copy->state == COPY_SERVING && copy->node == shard->leader;
    }
    if (shard->leader != ID_NONE && !leader_serves)
        return g_strdup("a leader that does not serve");
    if (serving != shard->serving)
        return g_strdup_printf("%d serving copies, counted as %u", serving, shard->serving);
    count->missing += (uint64_t)MAX(0, shard->wanted - serving - shard->unborn);
    count->unavailable +=
        !leader_serves && shard->wanted > 0 && !is_warming(cluster, id) &&
        (shard->has_data || shard->unborn == 0 || !cluster_data(count->cluster, shard->data)->starting);
    return NULL;
}

static char *count_shards(Recount *count)
{
    for (ShardId id = 0; id < count->cluster->shards->len; id++) {
        const Shard *shard = cluster_shard(count->cluster, id);
        g_autofree char *fault = shard->data == ID_NONE ? NULL : count_shard(count, id);
        if (fault)
            return g_strdup_printf("%s/%u has %s", cluster_data(count->cluster, shard->data)->name, shard->number,
                                   fault);
    }
    return NULL;
}

static char *count_flow(Recount *count, const Transfer *transfer)
{
    const Bandwidth *bandwidth = count->cluster->bandwidth;
    const Stage *stage = &transfer->stage;
    double rate = bandwidth_flow_rate(bandwidth, transfer->flow);
    double *sender = count->nodes[transfer->plan.sender].copying_bytes_s;
    double *receiver = count->nodes[transfer->plan.to].copying_bytes_s;
    sender[DISK_READ] += stage->path & STAGE_READS ? rate : 0;
    sender[NIC_OUT] += stage->path & STAGE_SENDS ? rate : 0;
    receiver[NIC_IN] += stage->path & (STAGE_SENDS | STAGE_FETCHES) ? rate : 0;
    receiver[DISK_WRITE] += stage->path & STAGE_WRITES ? rate : 0;
    for (size_t i = 0; i < stage->limiter_count; i++)
        if (exceeds(bandwidth_link_rate(bandwidth, stage->limiters[i]),
                    bandwidth_capacity(bandwidth, stage->limiters[i]), RATE_ERROR))
            return g_strdup("a limiter is over capacity");
    return NULL;
}

static char *count_transfers(Recount *count)
{
    const Cluster *cluster = count->cluster;
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        const Transfer *transfer = cluster_transfer(cluster, id);
        if (transfer->plan.shard == ID_NONE)
            continue;
        const Copy *copy = copy_on(cluster, transfer->plan.shard, transfer->plan.to);
        if (!copy || copy->state != COPY_FILLING)
            return g_strdup_printf("a transfer to %s fills no copy", cluster_node(cluster, transfer->plan.to)->name);
        count->transfers++;
        count->open_sent_bytes += transfer->sent_bytes;
        count->nodes[transfer->plan.to].incoming++;
        count->nodes[transfer->plan.to].bytes += transfer->stored_bytes;
        char *fault = transfer->flow == FLOW_NONE ? NULL : count_flow(count, transfer);
        if (fault)
            return fault;
    }
    return NULL;
}

static char *check_channel(const char *owner, const char *name, const Channel *channel, double client_bytes_s,
                           double copying_bytes_s)
{
    double spare = fmax(channel->speed_bytes_s - client_bytes_s, channel->speed_bytes_s * LEAST_COPYING_SHARE);
    if (differ(channel->client_bytes_s, client_bytes_s, RATE_ERROR))
        return g_strdup_printf("client load on the %s of %s: %.3f, but a recount gives %.3f", name, owner,
                               channel->client_bytes_s, client_bytes_s);
    if (exceeds(copying_bytes_s, spare, RATE_ERROR))
        return g_strdup_printf("the %s of %s is over capacity: %.3f of %.3f", name, owner, copying_bytes_s, spare);
    return NULL;
}

static char *check_node(const Recount *count, NodeId id)
{
    const Node *node = cluster_node(count->cluster, id);
    const NodeCount *counted = &count->nodes[id];
    SimTime now_ns = cluster_now(count->cluster);
    const Sum sums[] = {
        { "copies", node->copies->len, counted->copies, 0 },
        { "serving copies", node->serving, counted->serving, 0 },
        { "leaders", node->leaders, counted->leaders, 0 },
        { "incoming transfers", node->incoming->len, counted->incoming, 0 },
        { "reads", node->read_bytes_s, counted->read_bytes_s, RATE_ERROR },
        { "writes", node->write_bytes_s, counted->write_bytes_s, RATE_ERROR },
        { "shard bytes", node->shard_bytes + node->growth_bytes_s * sim_seconds(now_ns - node->since_ns),
          counted->bytes, 1 + RATE_ERROR * sim_seconds(now_ns) },
    };
    char *fault = sums_fault(node->name, sums, G_N_ELEMENTS(sums));
    double merging = merge_arrival(count->cluster, id).rate_bytes_s;
    for (int channel = 0; !fault && channel < NODE_CHANNELS; channel++) {
        double copying = counted->copying_bytes_s[channel] + (channel < NIC_IN ? merging : 0);
        if (copying > 0 && node->state != NODE_UP)
            return g_strdup_printf("%s copies while it is not up", node->name);
        fault = check_channel(node->name, channel_names[channel], &node->channels[channel],
                              counted->client_bytes_s[channel], copying);
    }
    return fault;
}

static char *check_hardware(Recount *count)
{
    const Cluster *cluster = count->cluster;
    char *fault = NULL;
    for (NodeId id = 0; !fault && id < cluster->nodes->len; id++)
        fault = check_node(count, id);
    for (UplinkId id = 0; !fault && id < cluster->uplinks->len; id++) {
        const Uplink *uplink = cluster_uplink(cluster, id);
        fault = check_channel(uplink->value, "uplink in", &uplink->in, count->uplinks[id].in_bytes_s,
                              bandwidth_link_rate(cluster->bandwidth, uplink->in.link));
        if (!fault)
            fault = check_channel(uplink->value, "uplink out", &uplink->out, count->uplinks[id].out_bytes_s,
                                  bandwidth_link_rate(cluster->bandwidth, uplink->out.link));
    }
    return fault;
}

static char *check_whole(Recount *count)
{
    const Cluster *cluster = count->cluster;
    double sent = cluster->fetched_bytes;
    double received = 0;
    uint32_t write_blocks = 0;
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        sent += cluster_node(cluster, id)->sent_bytes;
        received += cluster_node(cluster, id)->received_bytes;
        write_blocks += cluster_node(cluster, id)->disk_full;
    }
    for (DataId id = 0; id < cluster->data->len; id++)
        write_blocks += cluster_data(cluster, id)->write_blocked;
    const Sum sums[] = {
        { "missing copies", (double)cluster->missing_copies, (double)count->missing, 0 },
        { "unavailable shards", (double)cluster->unavailable_shards, (double)count->unavailable, 0 },
        { "open transfers", cluster->open_transfers, count->transfers, 0 },
        { "filling copies", count->filling, count->transfers, 0 },
        { "write blocks", cluster->write_blocks, write_blocks, 0 },
        { "bytes received", received, sent, 1 },
    };
    char *fault = booking_fault(&cluster->record->totals, count->open_sent_bytes, sent);
    return fault ? fault : sums_fault("the cluster", sums, G_N_ELEMENTS(sums));
}

char *cluster_fault(const Cluster *cluster)
{
    static char *(*const steps[])(Recount *) = { count_shards, count_transfers, check_hardware, check_whole };
    g_autofree NodeCount *nodes = g_new0(NodeCount, cluster->nodes->len);
    g_autofree UplinkCount *uplinks = g_new0(UplinkCount, cluster->uplinks->len);
    Recount count = { .cluster = cluster, .nodes = nodes, .uplinks = uplinks };
    char *fault = NULL;
    for (size_t i = 0; !fault && i < G_N_ELEMENTS(steps); i++)
        fault = steps[i](&count);
    return fault;
}
