#include "models/plugin/copying.h"

#include "models/cluster/actions.h"
#include "sim/util/ids.h"

/* Whether the node has an old copy that takes less to bring up to date than to replace. */
static bool can_catch_up(const Cluster *cluster, ShardId shard, NodeId node)
{
    const Copy *copy = copy_on(cluster, shard, node);
    return copy && copy->complete && copy_missed_bytes(cluster, copy) <= shard_disk_bytes(cluster, shard);
}

static void run_first_stage(PolicyPlugin *host, TransferId id)
{
    Cluster *cluster = host->session.cluster;
    TransferPlan plan = cluster_transfer(cluster, id)->plan;
    double *replayed_to = &g_array_index(host->replayed_to, double, id);
    Stage stage = { .delay_ns = host->settings.start_delay_ns };
    if (plan.sender == plan.to) {
        *replayed_to = INFINITY;
    } else if (can_catch_up(cluster, plan.shard, plan.to)) {
        *replayed_to = copy_on(cluster, plan.shard, plan.to)->written_mark;
    } else {
        *replayed_to = shard_written_bytes(cluster, plan.shard);
        stage.bytes = shard_disk_bytes(cluster, plan.shard);
        stage.path = STAGE_READS | STAGE_SENDS | STAGE_WRITES | STAGE_STORES;
        stage.limiters[stage.limiter_count++] = plugin_settings_limiters(&host->settings, plan.sender).copying;
        stage.limiters[stage.limiter_count++] = plugin_settings_limiters(&host->settings, plan.to).copying;
    }
    transfer_run(cluster, id, stage);
}

static Purpose purpose_of(const Cluster *cluster, const TransferPlan *plan)
{
    if (plan->leaving != ID_NONE)
        return PURPOSE_MOVE;
    if (can_catch_up(cluster, plan->shard, plan->to))
        return PURPOSE_CATCH_UP;
    return cluster_shard(cluster, plan->shard)->unborn > 0 ? PURPOSE_FIRST_COPY : PURPOSE_REBUILD;
}

void copying_begin(PolicyPlugin *host, ShardId shard, NodeId leaving, NodeId to, const char *reason)
{
    Cluster *cluster = host->session.cluster;
    NodeId leader = cluster_shard(cluster, shard)->leader;
    TransferPlan plan = {
        .shard = shard, .sender = leader == ID_NONE ? to : leader, .to = to, .leaving = leaving, .reason = reason
    };
    plan.purpose = purpose_of(cluster, &plan);
    TransferId id = transfer_open(cluster, plan);
    g_array_set_size(host->replayed_to, cluster->transfers->len);
    run_first_stage(host, id);
}

/* The serving copy whose node leads least; failing that, one that is back and has missed nothing. */
static void elect(PolicyPlugin *host, ShardId shard)
{
    Cluster *cluster = host->session.cluster;
    NodeId best = ID_NONE, returned = ID_NONE;
    EACH_COPY (cluster, shard, copy) {
        if (copy->state == COPY_SERVING &&
            (best == ID_NONE || cluster_node(cluster, copy->node)->leaders < cluster_node(cluster, best)->leaders))
            best = copy->node;
        if (quorum_admits(host->quorum, copy) && node_is_up(cluster, copy->node) &&
            copy_missed_bytes(cluster, copy) == 0)
            returned = copy->node;
    }
    if (best == ID_NONE && returned != ID_NONE) {
        TransferId catching_up = transfer_filling(cluster, copy_on(cluster, shard, returned));
        if (catching_up != ID_NONE)
            transfer_cancel(cluster, catching_up);
        copy_serve(cluster, shard, returned);
        best = returned;
    }
    shard_set_leader(cluster, shard, best);
}

void copying_failed(void *policy, TransferId id)
{
    PolicyPlugin *host = policy;
    Cluster *cluster = host->session.cluster;
    TransferPlan plan = cluster_transfer(cluster, id)->plan;
    transfer_cancel(cluster, id);
    news_tell(host, SHARDSIM_COPY_FAILED, plan.to, cluster_shard(cluster, plan.shard)->data, plan.shard);
}

static void review_transfer(PolicyPlugin *host, TransferId id)
{
    Cluster *cluster = host->session.cluster;
    const TransferPlan *plan = &cluster_transfer(cluster, id)->plan;
    NodeId leader = cluster_shard(cluster, plan->shard)->leader;
    bool lost_sender = plan->sender != plan->to && !copy_is(cluster, plan->shard, plan->sender, COPY_SERVING);
    if (!node_is_up(cluster, plan->to) || (lost_sender && leader == ID_NONE) ||
        !quorum_holds(host->quorum, plan->shard)) {
        copying_failed(host, id);
        return;
    }
    if (plan->leaving != ID_NONE && !copy_is(cluster, plan->shard, plan->leaving, COPY_SERVING)) {
        TransferPlan alone = *plan;
        alone.leaving = ID_NONE;
        transfer_set_purpose(cluster, id, purpose_of(cluster, &alone), ID_NONE);
    }
    if (lost_sender) {
        transfer_restart(cluster, id, leader);
        run_first_stage(host, id);
    }
}

void copying_delete(PolicyPlugin *host, ShardId shard, NodeId node)
{
    quorum_leave(host->quorum, copy_on(host->session.cluster, shard, node));
    copy_delete(host->session.cluster, shard, node);
}

void copying_review(PolicyPlugin *host, ShardId id)
{
    Cluster *cluster = host->session.cluster;
    const Shard *shard = cluster_shard(cluster, id);
    bool has_quorum = quorum_holds(host->quorum, id);
    if (!has_quorum)
        shard_set_leader(cluster, id, ID_NONE);
    else if (shard->leader == ID_NONE)
        elect(host, id);
    for (CopyId at = shard->first_copy; at != ID_NONE;) {
        const Copy *copy = cluster_copy(cluster, at);
        at = copy->next;
        if (copy->state == COPY_FILLING)
            review_transfer(host, transfer_filling(cluster, copy));
        else if (copy->state == COPY_IDLE && node_is_up(cluster, copy->node) && shard->serving >= shard->wanted &&
                 has_quorum && quorum_holds_without(host->quorum, copy))
            copying_delete(host, id, copy->node);
    }
}

void copying_review_node(PolicyPlugin *host, NodeId node)
{
    Cluster *cluster = host->session.cluster;
    const GArray *copies = cluster_node(cluster, node)->copies;
    /* Backwards, as the last copy takes the place of a deleted one. */
    for (uint32_t place = copies->len; place-- > 0;) {
        ShardId shard = cluster_copy(cluster, ids_at(copies, place))->shard;
        bool promotes = cluster_shard(cluster, shard)->leader == ID_NONE && cluster_shard(cluster, shard)->serving > 0;
        copying_review(host, shard);
        if (promotes && !node_is_up(cluster, node) && cluster_shard(cluster, shard)->leader != ID_NONE)
            recorder_leader_change(cluster, shard, node, cluster_shard(cluster, shard)->leader,
                                   log_reason(cluster, "the leader was lost"));
    }
}

void copying_stage_done(void *policy, TransferId id)
{
    PolicyPlugin *host = policy;
    Cluster *cluster = host->session.cluster;
    TransferPlan plan = cluster_transfer(cluster, id)->plan;
    double missed_bytes = shard_written_bytes(cluster, plan.shard) - g_array_index(host->replayed_to, double, id);
    g_array_index(host->replayed_to, double, id) = INFINITY;
    if (missed_bytes > 0) {
        transfer_run(cluster, id,
                     (Stage){ .bytes = missed_bytes,
                              .path = STAGE_READS | STAGE_SENDS | STAGE_WRITES,
                              .limiters = { plugin_settings_limiters(&host->settings, plan.to).replaying },
                              .limiter_count = 1 });
        return;
    }
    quorum_join(host->quorum, copy_on(cluster, plan.shard, plan.to));
    transfer_finish(cluster, id);
    if (plan.leaving != ID_NONE) {
        if (cluster_shard(cluster, plan.shard)->leader == plan.leaving)
            shard_set_leader(cluster, plan.shard, plan.to);
        copying_delete(host, plan.shard, plan.leaving);
    }
    quorum_replace_absent(host->quorum, plan.shard);
    news_tell(host, SHARDSIM_COPY_DONE, plan.to, cluster_shard(cluster, plan.shard)->data, plan.shard);
    copying_review(host, plan.shard);
}
