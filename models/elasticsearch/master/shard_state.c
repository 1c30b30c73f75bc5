#include "models/elasticsearch/master/shard_state.h"

#include "models/cluster/probes/recorder.h"
#include "models/cluster/state/transfer.h"
#include "models/elasticsearch/master/reroute.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

static ShardRouting *owner_of(const Allocator *allocator, TransferId transfer)
{
    return routing_at(allocator, cluster_transfer(allocator->cluster, transfer)->plan.owner);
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
    const ShardRouting *copy = owner_of(allocator, transfer);
    recorder_mark(allocator->cluster, MARK_NOTICE, "the recovery of %s/%u fails: the disk of %s is full",
                  cluster_data(allocator->cluster, copy->index)->name, copy->number, node_name(allocator, copy->node));
    ShardRouting *failed =
        routing_at(allocator, copy->partner != ID_NONE ? copy->partner : routing_id(allocator, copy));
    IgnoredNode ignored = { copy->shard, copy->node };
    g_array_append_val(allocator->ignored_nodes, ignored);
    failed->failures += failed->state == RELOCATING && allocator->profile->counts_failed_relocations;
    if (failed->state == RELOCATING)
        routing_fail_target(allocator, copy);
    else
        routing_unassign(allocator, routing_id(allocator, failed), ALLOCATION_FAILED);
    reroute_soon(allocator);
}
