#include "models/elasticsearch/routing/recovery.h"

#include "models/cluster/actions.h"

/* A primary drops the lease of a copy that lags by more than this share of its documents. */
#define MOST_LEASED_LAG 0.1

Holding recovery_holding(const Allocator *allocator, ShardId shard, NodeId node)
{
    const Cluster *cluster = allocator->cluster;
    const Copy *copy = copy_on(cluster, shard, node);
    if (!copy || !copy->complete)
        return HOLDS_NOTHING;
    double missed_bytes = copy_missed_bytes(cluster, copy);
    SimTime lease_ns = index_at(allocator, cluster_shard(cluster, shard)->data)->settings.lease_ns;
    if (!(copy->marks & COPY_WITHOUT_LEASE) && cluster_now(cluster) - copy->idle_since_ns <= lease_ns &&
        missed_bytes <= MOST_LEASED_LAG * shard_live_bytes(cluster, shard))
        return missed_bytes > 0 ? HOLDS_HISTORY : HOLDS_EVERYTHING;
    bool same_files =
        missed_bytes == 0 && copy->clone_of != ID_NONE && copy->clone_of == primary_of(allocator, shard)->node;
    return same_files ? HOLDS_SAME_FILES : HOLDS_STALE_FILES;
}

static void report_recovered(Allocator *allocator, ShardRouting *entry)
{
    entry->recovered = true;
    ids_add(allocator->recovered, entry_id(allocator, entry));
}

static void run_first_stage(Allocator *allocator, ShardRouting *entry)
{
    Cluster *cluster = allocator->cluster;
    Stage stage = { .delay_ns = allocator->settings.local_recovery_ns };
    entry->replayed_to = shard_written_bytes(cluster, entry->shard);
    if (entry->sender == entry->node) {
        entry->replayed_to = INFINITY;
    } else if (entry->by_operations) {
        entry->replayed_to = copy_on(cluster, entry->shard, entry->node)->written_mark;
    } else {
        stage = (Stage){ .delay_ns = allocator->settings.start_delay_ns,
                         .bytes = shard_disk_bytes(cluster, entry->shard),
                         .path = STAGE_READS | STAGE_SENDS | STAGE_WRITES | STAGE_STORES,
                         .limiters = { routing_node_at(allocator, entry->sender)->limiter,
                                       routing_node_at(allocator, entry->node)->limiter },
                         .limiter_count = 2 };
    }
    transfer_run(cluster, entry->transfer, stage);
}

static Purpose purpose_of(const ShardRouting *entry)
{
    if (entry->partner != ID_NONE)
        return PURPOSE_MOVE;
    if (entry->first_copy)
        return PURPOSE_FIRST_COPY;
    return entry->sender == entry->node || entry->by_operations ? PURPOSE_CATCH_UP : PURPOSE_REBUILD;
}

void recovery_begin(Allocator *allocator, ShardRouting *entry, const char *reason)
{
    if (!allocator->cluster->begun || allocator->is_scratch) {
        report_recovered(allocator, entry);
        return;
    }
    entry->by_operations = recovery_holding(allocator, entry->shard, entry->node) >= HOLDS_SAME_FILES;
    TransferPlan plan = { .shard = entry->shard,
                          .sender = entry->sender,
                          .to = entry->node,
                          .leaving = entry->partner == ID_NONE ? ID_NONE : entry_at(allocator, entry->partner)->node,
                          .purpose = purpose_of(entry),
                          .reason = reason,
                          .owner = entry_id(allocator, entry) };
    entry->transfer = transfer_open(allocator->cluster, plan);
    run_first_stage(allocator, entry);
}

void recovery_restart(Allocator *allocator, ShardRouting *entry)
{
    if (entry->transfer == ID_NONE)
        return;
    entry->recovered = false;
    transfer_restart(allocator->cluster, entry->transfer, entry->sender);
    run_first_stage(allocator, entry);
}

void recovery_cancel(Allocator *allocator, ShardRouting *entry)
{
    if (entry->transfer != ID_NONE)
        transfer_cancel(allocator->cluster, entry->transfer);
    entry->transfer = ID_NONE;
    entry->recovered = false;
}

void recovery_becomes_rebuild(Allocator *allocator, const ShardRouting *entry)
{
    if (entry->transfer != ID_NONE)
        transfer_set_purpose(allocator->cluster, entry->transfer, purpose_of(entry),
                             cluster_transfer(allocator->cluster, entry->transfer)->plan.leaving);
}

bool recovery_finish(Allocator *allocator, ShardRouting *entry)
{
    entry->recovered = false;
    if (allocator->is_scratch)
        return true;
    if (!node_is_up(allocator->cluster, entry->node)) {
        transfer_run(allocator->cluster, entry->transfer, (Stage){ 0 });
        return false;
    }
    if (entry->transfer == ID_NONE)
        copy_serve(allocator->cluster, entry->shard, entry->node);
    else
        transfer_finish(allocator->cluster, entry->transfer);
    entry->transfer = ID_NONE;
    return true;
}

double recovery_reserved_bytes(const Allocator *allocator, const ShardRouting *entry)
{
    return entry->transfer == ID_NONE ? 0 : transfer_unstored_bytes(allocator->cluster, entry->transfer);
}

bool recovery_end_stage(Allocator *allocator, ShardRouting *entry)
{
    double missed_bytes = shard_written_bytes(allocator->cluster, entry->shard) - entry->replayed_to;
    /* One replay is enough: writes that come during it go straight to the new copy. */
    entry->replayed_to = INFINITY;
    if (missed_bytes > 0) {
        transfer_run(allocator->cluster, entry->transfer,
                     (Stage){ .bytes = missed_bytes,
                              .path = STAGE_READS | STAGE_SENDS | STAGE_WRITES,
                              .limiters = { routing_node_at(allocator, entry->node)->replayer },
                              .limiter_count = 1 });
        return false;
    }
    report_recovered(allocator, entry);
    return true;
}

static double node_rate(const Allocator *allocator, NodeId node, const char *key, double cluster_wide)
{
    const SettingValue *own = settings_find(cluster_node(allocator->cluster, node)->spec->settings, key);
    double rate = own ? own->number : cluster_wide;
    return rate > 0 ? rate : INFINITY;
}

void recovery_set_limiters(Allocator *allocator, NodeId node)
{
    Cluster *cluster = allocator->cluster;
    RoutingNode *member = routing_node_at(allocator, node);
    if (member->limiter == LINK_NONE) {
        member->limiter = limiter_new(cluster, RECOVERY_RATE_KEY, 0);
        member->replayer = limiter_new(cluster, REPLAY_RATE_KEY, 0);
    }
    bandwidth_set_capacity(cluster->bandwidth, member->limiter,
                           node_rate(allocator, node, RECOVERY_RATE_KEY, allocator->settings.recovery_bytes_s));
    bandwidth_set_capacity(cluster->bandwidth, member->replayer,
                           node_rate(allocator, node, REPLAY_RATE_KEY, allocator->settings.replay_bytes_s));
}
