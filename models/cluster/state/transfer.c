#include "models/cluster/state/transfer.h"

#include "models/cluster/observers.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/channels.h"
#include "models/cluster/state/disk.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/shard.h"
#include "sim/util/ids.h"

LinkId limiter_new(Cluster *cluster, const char *name, double rate_bytes_s)
{
    uint32_t kind = log_tally(cluster->record, cluster->record->limits, name);
    g_assert(kind < LINK_KINDS);
    return bandwidth_add_link(cluster->bandwidth, rate_bytes_s, kind);
}

TransferId transfer_open(Cluster *cluster, TransferPlan plan)
{
    Copy *copy = copy_on_mut(cluster, plan.shard, plan.to);
    if (!copy)
        copy = copy_add(cluster, plan.shard, plan.to);
    g_assert(copy->state == COPY_IDLE);
    copy->state = COPY_FILLING;
    TransferId id = ids_take_slot(cluster->transfers, cluster->free_transfers);
    *cluster_transfer_mut(cluster, id) =
        (Transfer){ .plan = plan, .start_ns = cluster_now(cluster), .flow = FLOW_NONE };
    ids_add(cluster_node(cluster, plan.to)->incoming, id);
    cluster->open_transfers++;
    cluster->transfers_opened++;
    return id;
}

static void report_stage_done(void *context, uint32_t id)
{
    Cluster *cluster = context;
    Transfer *transfer = cluster_transfer_mut(cluster, id);
    transfer->awaits_contact = !node_is_up(cluster, transfer->plan.sender) || !node_is_up(cluster, transfer->plan.to);
    if (!transfer->awaits_contact)
        cluster->policy_type->stage_done(cluster->policy, id);
}

void transfers_resume(Cluster *cluster)
{
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        Transfer *transfer = cluster_transfer_mut(cluster, id);
        if (transfer->awaits_contact)
            queue_reschedule(cluster->queue, &transfer->timer, cluster_now(cluster), report_stage_done, cluster, id);
    }
}

/* Limiters come first, so that they are named as the bottleneck when they tie with the hardware. */
static size_t path_links(Cluster *cluster, const Transfer *transfer, LinkId *links)
{
    const Stage *stage = &transfer->stage;
    const Node *sender = cluster_node(cluster, transfer->plan.sender);
    const Node *receiver = cluster_node(cluster, transfer->plan.to);
    size_t count = 0;
    for (size_t i = 0; i < stage->limiter_count; i++)
        links[count++] = stage->limiters[i];
    if (stage->path & STAGE_READS)
        links[count++] = sender->channels[DISK_READ].link;
    if (stage->path & STAGE_WRITES)
        links[count++] = receiver->channels[DISK_WRITE].link;
    if (stage->path & STAGE_FETCHES)
        links[count++] = receiver->channels[NIC_IN].link;
    if (stage->path & STAGE_SENDS) {
        links[count++] = sender->channels[NIC_OUT].link;
        links[count++] = receiver->channels[NIC_IN].link;
        Channel *crossed[2 * SCENARIO_MAX_UPLINKS];
        size_t uplinks = channels_between(cluster, transfer->plan.sender, transfer->plan.to, crossed);
        for (size_t i = 0; i < uplinks; i++)
            links[count++] = crossed[i]->link;
    }
    return count;
}

static void count_warming(Cluster *cluster, const Transfer *transfer, int change)
{
    Shard *shard = cluster_shard_mut(cluster, transfer->plan.shard);
    if (!(transfer->stage.path & STAGE_FETCHES) || cluster_data(cluster, shard->data)->backing != BACKING_SNAPSHOT)
        return;
    shard_begin_change(cluster, transfer->plan.shard);
    shard->warming = (uint16_t)(shard->warming + change);
    shard_end_change(cluster, transfer->plan.shard);
}

static void start_flow(void *context, uint32_t id)
{
    Cluster *cluster = context;
    Transfer *transfer = cluster_transfer_mut(cluster, id);
    LinkId links[FLOW_MAX_LINKS];
    size_t count = path_links(cluster, transfer, links);
    transfer->flow = bandwidth_start_flow(cluster->bandwidth, links, count, transfer->stage.bytes, id);
    count_warming(cluster, transfer, 1);
    CLUSTER_NOTIFY(flow_began, cluster, id);
    if (transfer->stage.path & STAGE_STORES)
        disk_add_shard_bytes(cluster, transfer->plan.to, 0);
}

void transfer_run(Cluster *cluster, TransferId id, Stage stage)
{
    Transfer *transfer = cluster_transfer_mut(cluster, id);
    g_assert(transfer->flow == FLOW_NONE);
    transfer->stage = stage;
    if (stage.bytes > 0 && stage.delay_ns == 0)
        start_flow(cluster, id);
    else
        transfer->timer = queue_schedule(cluster->queue, sim_after(cluster_now(cluster), stage.delay_ns),
                                         stage.bytes > 0 ? start_flow : report_stage_done, cluster, id);
}

static void book_flow(Cluster *cluster, Transfer *transfer, double bytes)
{
    transfer->flow = FLOW_NONE;
    count_warming(cluster, transfer, -1);
    CLUSTER_NOTIFY(flow_ended, cluster, (TransferId)(transfer - cluster_transfer(cluster, 0)));
    if (transfer->stage.path & STAGE_SENDS) {
        transfer->sent_bytes += bytes;
        cluster_node_mut(cluster, transfer->plan.sender)->sent_bytes += bytes;
        cluster_node_mut(cluster, transfer->plan.to)->received_bytes += bytes;
        CLUSTER_NOTIFY(bytes_sent, cluster, transfer->plan.sender, transfer->plan.to, bytes);
    }
    if (transfer->stage.path & STAGE_FETCHES) {
        transfer->sent_bytes += bytes;
        cluster->fetched_bytes += bytes;
        cluster_node_mut(cluster, transfer->plan.to)->received_bytes += bytes;
    }
    if (transfer->stage.path & STAGE_STORES) {
        transfer->stored_bytes += bytes;
        disk_add_shard_bytes(cluster, transfer->plan.to, bytes);
    }
}

void transfer_flow_done(Cluster *cluster, TransferId id)
{
    Transfer *transfer = cluster_transfer_mut(cluster, id);
    book_flow(cluster, transfer, transfer->stage.bytes);
    /* Queued, so that the policy hears of it only after every flow that ends at this instant has been booked. */
    transfer->timer = queue_schedule(cluster->queue, cluster_now(cluster), report_stage_done, cluster, id);
}

static void stop_stage(Cluster *cluster, Transfer *transfer)
{
    queue_cancel(cluster->queue, &transfer->timer);
    transfer->awaits_contact = false;
    FlowId flow = transfer->flow;
    if (flow == FLOW_NONE)
        return;
    book_flow(cluster, transfer, bandwidth_flow_sent(cluster->bandwidth, flow, cluster_now(cluster)));
    bandwidth_stop_flow(cluster->bandwidth, flow);
}

static void throw_progress_away(Cluster *cluster, Transfer *transfer)
{
    stop_stage(cluster, transfer);
    CLUSTER_NOTIFY(transfer_ended, cluster, transfer, false);
    disk_add_shard_bytes(cluster, transfer->plan.to, -transfer->stored_bytes);
    transfer->sent_bytes = transfer->stored_bytes = 0;
}

static void close_transfer(Cluster *cluster, TransferId id)
{
    Transfer *transfer = cluster_transfer_mut(cluster, id);
    ids_remove(cluster_node(cluster, transfer->plan.to)->incoming, id);
    ids_add(cluster->free_transfers, id);
    transfer->plan.shard = ID_NONE;
    cluster->open_transfers--;
}

void transfer_finish(Cluster *cluster, TransferId id)
{
    Transfer *transfer = cluster_transfer_mut(cluster, id);
    TransferPlan plan = transfer->plan;
    stop_stage(cluster, transfer);
    CLUSTER_NOTIFY(transfer_ended, cluster, transfer, true);
    cluster_shard_mut(cluster, plan.shard)->was_short |= plan.purpose != PURPOSE_MOVE;
    Copy *copy = copy_on_mut(cluster, plan.shard, plan.to);
    copy->held_bytes += transfer->stored_bytes;
    copy_serve(cluster, plan.shard, plan.to);
    if (transfer->stored_bytes > 0 && !cluster_shard(cluster, plan.shard)->writable)
        copy->clone_of = plan.sender;
    close_transfer(cluster, id);
}

void transfer_cancel(Cluster *cluster, TransferId id)
{
    Transfer *transfer = cluster_transfer_mut(cluster, id);
    TransferPlan plan = transfer->plan;
    throw_progress_away(cluster, transfer);
    close_transfer(cluster, id);
    Copy *copy = copy_on_mut(cluster, plan.shard, plan.to);
    copy->state = COPY_IDLE;
    if (!copy->complete)
        copy_delete(cluster, plan.shard, plan.to);
}

void transfer_set_purpose(Cluster *cluster, TransferId id, Purpose purpose, NodeId leaving)
{
    cluster_transfer_mut(cluster, id)->plan.purpose = purpose;
    cluster_transfer_mut(cluster, id)->plan.leaving = leaving;
}

void transfer_restart(Cluster *cluster, TransferId id, NodeId sender)
{
    Transfer *transfer = cluster_transfer_mut(cluster, id);
    throw_progress_away(cluster, transfer);
    transfer->plan.sender = sender;
    transfer->start_ns = cluster_now(cluster);
}
