#include "models/elasticsearch/routing/recovery.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/routing/commits.h"
#include "models/elasticsearch/routing/mutable.h"

Holding recovery_holding(const RoutingAllocation *allocation, ShardId shard, NodeId node)
{
    const Cluster *cluster = allocation->cluster;
    const Copy *stored = copy_on(cluster, shard, node);
    if (!stored || !stored->complete)
        return HOLDS_NOTHING;
    double missed_bytes = copy_missed_bytes(cluster, stored);
    const IndexMetadata *index = index_at(allocation, cluster_shard(cluster, shard)->data);
    /* Segments from a repository are the same files on every node, so they need no lease. */
    if ((index->kind.mounted || index->kind.remote_store) && missed_bytes <= shard_disk_bytes(cluster, shard))
        return missed_bytes > 0 ? HOLDS_HISTORY : HOLDS_EVERYTHING;
    if (!(stored->marks & COPY_WITHOUT_LEASE) && commits_lease_holds(allocation, stored))
        return missed_bytes > 0 ? HOLDS_HISTORY : HOLDS_EVERYTHING;
    bool same_files =
        missed_bytes == 0 && stored->clone_of != ID_NONE && stored->clone_of == primary_of(allocation, shard)->node;
    return same_files ? HOLDS_SAME_FILES : HOLDS_STALE_FILES;
}

static void report_recovered(RoutingAllocation *allocation, ShardRouting *copy)
{
    copy->recovered = true;
    ids_add(allocation->recovered, routing_id(allocation, copy));
}

static double or_no_limit(double rate_bytes_s)
{
    return rate_bytes_s > 0 ? rate_bytes_s : INFINITY;
}

/* These links are made when first needed, so that a run without a repository reports none. */
static Stage fetch_stage(RoutingAllocation *allocation, NodeId node, double bytes)
{
    RoutingNode *routing_node = routing_node_mut(allocation, node);
    const ClusterSettings *settings = &allocation->settings;
    if (allocation->repository == LINK_NONE)
        allocation->repository =
            limiter_new(allocation->cluster, REPOSITORY_RATE_KEY, or_no_limit(settings->repository_bytes_s));
    if (routing_node->restorer == LINK_NONE)
        routing_node->restorer =
            limiter_new(allocation->cluster, RESTORE_RATE_KEY, or_no_limit(settings->restore_bytes_s));
    return (Stage){ .bytes = bytes,
                    .path = STAGE_FETCHES | STAGE_WRITES,
                    .limiters = { allocation->repository, routing_node->restorer, routing_node->limiter },
                    .limiter_count = 3 };
}

/* The segments that the node lacks. Those that it has are used, however long it was away. */
static Stage first_fetch(RoutingAllocation *allocation, const ShardRouting *copy)
{
    Cluster *cluster = allocation->cluster;
    double bytes = shard_disk_bytes(cluster, copy->shard);
    if (copy->by_operations)
        bytes = fmin(bytes, copy_missed_bytes(cluster, copy_on(cluster, copy->shard, copy->node)));
    Stage stage = fetch_stage(allocation, copy->node, bytes);
    stage.delay_ns = copy->by_operations ? allocation->settings.local_recovery_ns : allocation->settings.start_delay_ns;
    stage.path |= copy->by_operations ? 0 : STAGE_STORES;
    return stage;
}

static void run_first_stage(RoutingAllocation *allocation, ShardRouting *copy)
{
    Cluster *cluster = allocation->cluster;
    Stage stage = { .delay_ns = allocation->settings.local_recovery_ns };
    copy->replayed_to = shard_written_bytes(cluster, copy->shard);
    if (copy->fetches) {
        stage = first_fetch(allocation, copy);
    } else if (copy->sender == copy->node) {
        copy->replayed_to = INFINITY;
    } else if (copy->by_operations) {
        copy->replayed_to = copy_on(cluster, copy->shard, copy->node)->written_mark;
    } else {
        Commit commit = commits_last(allocation, copy->shard);
        copy->replayed_to = commit.written_bytes;
        stage = (Stage){ .delay_ns = allocation->settings.start_delay_ns,
                         .bytes = commit.share * shard_disk_bytes(cluster, copy->shard),
                         .path = STAGE_READS | STAGE_SENDS | STAGE_WRITES | STAGE_STORES,
                         .limiters = { routing_node_at(allocation, copy->sender)->limiter,
                                       routing_node_at(allocation, copy->node)->limiter },
                         .limiter_count = 2 };
    }
    transfer_run(cluster, copy->transfer, stage);
}

static Purpose purpose_of(const ShardRouting *copy)
{
    if (copy->partner != ID_NONE)
        return PURPOSE_MOVE;
    if (copy->first_copy)
        return PURPOSE_FIRST_COPY;
    return (copy->sender == copy->node && !copy->fetches) || copy->by_operations ? PURPOSE_CATCH_UP : PURPOSE_REBUILD;
}

/* The node whose disk and NIC the bytes come from. */
static NodeId byte_source(const ShardRouting *copy)
{
    return copy->fetches ? copy->node : copy->sender;
}

void recovery_begin(RoutingAllocation *allocation, ShardRouting *copy, const char *reason)
{
    if (!allocation->cluster->begun || allocation->is_scratch) {
        report_recovered(allocation, copy);
        return;
    }
    IndexKind kind = index_at(allocation, copy->index)->kind;
    Holding holding = recovery_holding(allocation, copy->shard, copy->node);
    copy->fetches = kind.mounted || (kind.remote_store && !copy->empty_store);
    copy->by_operations = holding >= HOLDS_SAME_FILES;
    TransferPlan plan = { .shard = copy->shard,
                          .sender = byte_source(copy),
                          .to = copy->node,
                          .leaving = copy->partner == ID_NONE ? ID_NONE : routing_at(allocation, copy->partner)->node,
                          .purpose = purpose_of(copy),
                          .reason = reason,
                          .owner = routing_id(allocation, copy) };
    copy->transfer = transfer_open(allocation->cluster, plan);
    run_first_stage(allocation, copy);
}

void recovery_restart(RoutingAllocation *allocation, ShardRouting *copy)
{
    if (copy->transfer == ID_NONE)
        return;
    copy->recovered = false;
    transfer_restart(allocation->cluster, copy->transfer, byte_source(copy));
    run_first_stage(allocation, copy);
}

void recovery_cancel(RoutingAllocation *allocation, ShardRouting *copy)
{
    if (copy->transfer != ID_NONE)
        transfer_cancel(allocation->cluster, copy->transfer);
    copy->transfer = ID_NONE;
    copy->recovered = false;
}

void recovery_becomes_rebuild(RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (copy->transfer != ID_NONE)
        transfer_set_purpose(allocation->cluster, copy->transfer, purpose_of(copy),
                             cluster_transfer(allocation->cluster, copy->transfer)->plan.leaving);
}

bool recovery_finish(RoutingAllocation *allocation, ShardRouting *copy)
{
    copy->recovered = false;
    if (allocation->is_scratch)
        return true;
    if (!node_is_up(allocation->cluster, copy->node)) {
        transfer_run(allocation->cluster, copy->transfer, (Stage){ 0 });
        return false;
    }
    /* A copy flushes what it has replayed, which counts if it is to be the primary. */
    if (copy->primary && allocation->cluster->begun)
        commits_flush(allocation, copy->shard);
    if (copy->transfer == ID_NONE)
        copy_serve(allocation->cluster, copy->shard, copy->node);
    else
        transfer_finish(allocation->cluster, copy->transfer);
    copy->transfer = ID_NONE;
    return true;
}

double recovery_reserved_bytes(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return copy->transfer == ID_NONE ? 0 : transfer_unstored_bytes(allocation->cluster, copy->transfer);
}

bool recovery_end_stage(RoutingAllocation *allocation, ShardRouting *copy)
{
    double missed_bytes = shard_written_bytes(allocation->cluster, copy->shard) - copy->replayed_to;
    /* One replay is enough: writes that come during it go straight to the new copy. */
    copy->replayed_to = INFINITY;
    if (missed_bytes > 0 && copy->fetches) {
        transfer_run(allocation->cluster, copy->transfer, fetch_stage(allocation, copy->node, missed_bytes));
        return false;
    }
    if (missed_bytes > 0) {
        transfer_run(allocation->cluster, copy->transfer,
                     (Stage){ .bytes = missed_bytes,
                              .path = STAGE_READS | STAGE_SENDS | STAGE_WRITES,
                              .limiters = { routing_node_at(allocation, copy->node)->replayer },
                              .limiter_count = 1 });
        return false;
    }
    report_recovered(allocation, copy);
    return true;
}

static double node_rate(const RoutingAllocation *allocation, NodeId node, const char *key, double cluster_wide)
{
    const SettingValue *own = settings_find(cluster_node(allocation->cluster, node)->spec->settings, key);
    return or_no_limit(own ? own->number : cluster_wide);
}

void recovery_set_limiters(RoutingAllocation *allocation, NodeId node)
{
    Cluster *cluster = allocation->cluster;
    RoutingNode *routing_node = routing_node_mut(allocation, node);
    if (routing_node->limiter == LINK_NONE) {
        routing_node->limiter = limiter_new(cluster, RECOVERY_RATE_KEY, 0);
        routing_node->replayer = limiter_new(cluster, REPLAY_RATE_KEY, 0);
    }
    bandwidth_set_capacity(
        cluster->bandwidth, routing_node->limiter,
        node_recovery_rate(cluster->scenario, cluster_node(cluster, node)->spec, &allocation->settings));
    if (routing_node->restorer != LINK_NONE) {
        bandwidth_set_capacity(cluster->bandwidth, routing_node->restorer,
                               or_no_limit(allocation->settings.restore_bytes_s));
        bandwidth_set_capacity(cluster->bandwidth, allocation->repository,
                               or_no_limit(allocation->settings.repository_bytes_s));
    }
    bandwidth_set_capacity(cluster->bandwidth, routing_node->replayer,
                           node_rate(allocation, node, REPLAY_RATE_KEY, allocation->settings.replay_bytes_s));
}
