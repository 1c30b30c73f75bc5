#include "models/elasticsearch/routing/routing.h"

#include "models/cluster/probes/recorder.h"
#include "models/cluster/state/node.h"
#include "models/cluster/state/shard.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/shard_routing.h"

RoutingId routing_add(Allocator *allocator, ShardId shard, bool primary, UnassignedReason reason)
{
    ShardRouting *copy = shard_routing_add(allocator, shard, primary);
    copy->reason = (uint8_t)reason;
    copy->empty_store = primary;
    copy->first_copy = reason == INDEX_CREATED;
    copy->unassigned_ns = cluster_now(allocator->cluster);
    copy->queued = allocator->decisions;
    if (primary)
        shard_table_at(allocator, shard)->primary = routing_id(allocator, copy);
    shard_routing_end_change(allocator, copy);
    return routing_id(allocator, copy);
}

/* The copy stops recovering or serving. */
static void vacate(Allocator *allocator, ShardRouting *copy)
{
    notify_shard_changing(allocator, copy->shard);
    if (copy->state == INITIALIZING)
        recovery_cancel(allocator, copy);
    else if (copy->state != UNASSIGNED && !allocator->is_scratch)
        copy_retire(allocator->cluster, copy->shard, copy->node);
}

void routing_remove(Allocator *allocator, RoutingId id)
{
    vacate(allocator, routing_at(allocator, id));
    shard_routing_remove(allocator, routing_at(allocator, id));
}

static void begin_recovery(Allocator *allocator, ShardRouting *copy, NodeId node, const char *reason)
{
    bool local = copy->primary && copy->partner == ID_NONE;
    copy->state = INITIALIZING;
    copy->node = node;
    copy->sender = local ? node : primary_of(allocator, copy->shard)->node;
    copy->delayed = false;
    copy->reserved_in = 0;
    copy->arrival = allocator->arrivals > 0 ? ++allocator->arrivals : 0;
    copy->info_number = allocator->monitor.number;
    shard_routing_end_change(allocator, copy);
    recovery_begin(allocator, copy, reason);
}

void routing_initialize(Allocator *allocator, RoutingId id, NodeId node, const char *reason)
{
    shard_routing_begin_change(allocator, routing_at(allocator, id));
    begin_recovery(allocator, routing_at(allocator, id), node, reason);
}

void routing_relocate(Allocator *allocator, RoutingId source_id, NodeId node, const char *reason)
{
    ShardRouting *target = shard_routing_add(allocator, routing_at(allocator, source_id)->shard,
                                             routing_at(allocator, source_id)->primary);
    ShardRouting *source = routing_at(allocator, source_id);
    shard_routing_begin_change(allocator, source);
    source->state = RELOCATING;
    source->partner = routing_id(allocator, target);
    shard_routing_end_change(allocator, source);
    target->partner = source_id;
    begin_recovery(allocator, target, node, reason);
}

void routing_cancel_relocation(Allocator *allocator, RoutingId source_id)
{
    ShardRouting *source = routing_at(allocator, source_id);
    routing_remove(allocator, source->partner);
    shard_routing_begin_change(allocator, source);
    source->state = STARTED;
    source->partner = ID_NONE;
    shard_routing_end_change(allocator, source);
}

void routing_orphan_target(Allocator *allocator, RoutingId source_id)
{
    ShardRouting *target = routing_at(allocator, routing_at(allocator, source_id)->partner);
    routing_remove(allocator, source_id);
    shard_routing_begin_change(allocator, target);
    target->partner = ID_NONE;
    target->reason = NODE_LEFT;
    shard_routing_end_change(allocator, target);
    recovery_becomes_rebuild(allocator, target);
}

void routing_unassign(Allocator *allocator, RoutingId id, UnassignedReason reason)
{
    ShardRouting *copy = routing_at(allocator, id);
    vacate(allocator, copy);
    shard_routing_begin_change(allocator, copy);
    copy->last_node = copy->node;
    copy->node = ID_NONE;
    copy->state = UNASSIGNED;
    copy->reason = (uint8_t)reason;
    copy->delayed = reason == NODE_LEFT || reason == NODE_RESTARTING;
    copy->failures = reason == ALLOCATION_FAILED ? copy->failures + 1 : 0;
    copy->unassigned_ns = cluster_now(allocator->cluster);
    copy->queued = allocator->decisions;
    shard_routing_end_change(allocator, copy);
}

static ShardRouting *first_initializing(const Allocator *allocator, ShardId shard, const ShardRouting *but)
{
    EACH_ROUTING (allocator, shard, copy)
        if (copy->state == INITIALIZING && copy != but)
            return copy;
    return NULL;
}

void routing_fail_followers(Allocator *allocator, const ShardRouting *primary)
{
    for (ShardRouting *copy = NULL; (copy = first_initializing(allocator, primary->shard, primary));) {
        if (copy->partner != ID_NONE)
            routing_cancel_relocation(allocator, copy->partner);
        else
            routing_unassign(allocator, routing_id(allocator, copy), PRIMARY_FAILED);
    }
}

void routing_fail_target(Allocator *allocator, const ShardRouting *target)
{
    if (target->primary)
        routing_fail_followers(allocator, target);
    routing_cancel_relocation(allocator, target->partner);
}

static void note_new_role(const Allocator *allocator, ShardRouting *copy)
{
    if (!allocator->profile->info_outlives_role)
        copy->info_number = allocator->monitor.number;
}

static void set_role(Allocator *allocator, ShardRouting *copy, bool primary)
{
    shard_routing_begin_change(allocator, copy);
    copy->primary = primary;
    note_new_role(allocator, copy);
    shard_routing_end_change(allocator, copy);
}

static void take_lead(Allocator *allocator, const ShardRouting *copy)
{
    shard_table_at(allocator, copy->shard)->primary = routing_id(allocator, copy);
    shard_table_at(allocator, copy->shard)->last_primary = copy->node;
    if (!allocator->is_scratch && node_is_up(allocator->cluster, copy->node)) {
        copy_serve(allocator->cluster, copy->shard, copy->node);
        shard_set_leader(allocator->cluster, copy->shard, copy->node);
    }
}

void routing_promote(Allocator *allocator, RoutingId id)
{
    Cluster *cluster = allocator->cluster;
    ShardRouting *replica = routing_at(allocator, id);
    ShardRouting *lost = primary_of(allocator, replica->shard);
    set_role(allocator, lost, false);
    set_role(allocator, replica, true);
    take_lead(allocator, replica);
    if (!allocator->is_scratch && node_is_up(cluster, replica->node))
        recorder_leader_change(
            cluster, replica->shard, lost->last_node, replica->node,
            recorder_reason(cluster, "promoted: the primary was lost with %s", node_name(allocator, lost->last_node)));
}

static bool all_started(const Allocator *allocator, ShardId shard)
{
    EACH_ROUTING (allocator, shard, copy)
        if (copy->state != STARTED)
            return false;
    return true;
}

void routing_clean_disks(Allocator *allocator, ShardId shard)
{
    Cluster *cluster = allocator->cluster;
    if (allocator->is_scratch || !all_started(allocator, shard))
        return;
    for (CopyId id = cluster_shard(cluster, shard)->first_copy; id != ID_NONE;) {
        Copy *stored = cluster_copy(cluster, id);
        id = stored->next;
        if (stored->state != COPY_IDLE || routing_on_node(allocator, shard, stored->node))
            continue;
        stored->marks = COPY_OUT_OF_SYNC | COPY_WITHOUT_LEASE;
        node_mark_dirty(allocator, stored->node);
        if (node_is_up(cluster, stored->node))
            copy_delete(cluster, shard, stored->node);
    }
}

static void become_started(Allocator *allocator, ShardRouting *copy)
{
    copy->state = STARTED;
    copy->partner = ID_NONE;
    copy->reason = NOT_UNASSIGNED;
    copy->empty_store = copy->first_copy = false;
    copy->failures = 0;
    note_new_role(allocator, copy);
    shard_routing_end_change(allocator, copy);
    if (copy->primary)
        take_lead(allocator, copy);
}

/* Recoveries that read from the old primary begin again from the new one. */
static void follow_primary(Allocator *allocator, const ShardRouting *primary)
{
    EACH_ROUTING (allocator, primary->shard, copy) {
        if (copy->state != INITIALIZING)
            continue;
        shard_routing_begin_change(allocator, copy);
        copy->sender = primary->node;
        shard_routing_end_change(allocator, copy);
        recovery_restart(allocator, copy);
    }
}

static void start(Allocator *allocator, ShardRouting *copy)
{
    notify_shard_changing(allocator, copy->shard);
    if (!recovery_finish(allocator, copy))
        return;
    ShardRouting *source = routing_or_null(allocator, copy->partner);
    shard_routing_begin_change(allocator, copy);
    become_started(allocator, copy);
    if (source) {
        NodeId left = source->node;
        routing_remove(allocator, routing_id(allocator, source));
        Copy *leftover = copy_on(allocator->cluster, copy->shard, left);
        if (leftover && !allocator->is_scratch)
            leftover->marks |= COPY_OUT_OF_SYNC;
        if (copy->primary)
            follow_primary(allocator, copy);
    }
    routing_clean_disks(allocator, copy->shard);
}

void routing_start_recovered(Allocator *allocator, uint32_t count)
{
    for (int primaries = 0; primaries <= 1; primaries++) {
        for (uint32_t i = 0; i < count; i++) {
            ShardRouting *copy = routing_at(allocator, ids_at(allocator->recovered, i));
            if (copy->recovered && copy->primary == primaries)
                start(allocator, copy);
        }
    }
    g_array_remove_range(allocator->recovered, 0, count);
}

void routing_place(Allocator *allocator, RoutingId id, NodeId node)
{
    ShardRouting *copy = routing_at(allocator, id);
    shard_routing_begin_change(allocator, copy);
    copy_serve(allocator->cluster, copy->shard, node);
    copy->node = node;
    copy->info_number = allocator->monitor.number;
    become_started(allocator, copy);
}

void routing_lift(Allocator *allocator, RoutingId id)
{
    ShardRouting *copy = routing_at(allocator, id);
    shard_routing_begin_change(allocator, copy);
    copy_delete(allocator->cluster, copy->shard, copy->node);
    copy->node = ID_NONE;
    copy->state = UNASSIGNED;
    shard_routing_end_change(allocator, copy);
}

ShardRouting *routing_on_node(const Allocator *allocator, ShardId shard, NodeId node)
{
    EACH_ROUTING (allocator, shard, copy)
        if (copy->node == node)
            return copy;
    return NULL;
}
