#include "models/elasticsearch/master/shard_state.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/master/reroute.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

static ShardRouting *owner_of(const Allocator *allocator, TransferId transfer)
{
    return entry_at(allocator, cluster_transfer(allocator->cluster, transfer)->plan.owner);
}

void shard_state_stage_done(void *policy, TransferId transfer)
{
    Allocator *allocator = policy;
    if (recovery_end_stage(allocator, owner_of(allocator, transfer)))
        reroute_soon(allocator);
}

void shard_state_failed(void *policy, TransferId transfer)
{
    Allocator *allocator = policy;
    const ShardRouting *entry = owner_of(allocator, transfer);
    log_add(allocator->cluster, MARK_NOTICE, "the recovery of %s/%u fails: the disk of %s is full",
            cluster_data(allocator->cluster, entry->index)->name, entry->number, node_name(allocator, entry->node));
    ShardRouting *failed = entry_at(allocator, entry->partner != ID_NONE ? entry->partner : entry_id(allocator, entry));
    IgnoredNode bar = { entry->shard, entry->node };
    g_array_append_val(allocator->ignored_nodes, bar);
    failed->failures += failed->state == RELOCATING && allocator->profile->counts_failed_relocations;
    if (failed->state == RELOCATING)
        routing_fail_target(allocator, entry);
    else
        routing_unassign(allocator, entry_id(allocator, failed), ALLOCATION_FAILED);
    reroute_soon(allocator);
}
