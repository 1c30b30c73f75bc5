#include "models/elasticsearch/routing/routing.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/routing/departures.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/shard_routing.h"

RoutingId routing_add(RoutingAllocation *allocation, ShardId shard, bool primary, UnassignedReason reason)
{
    ShardRouting *copy = shard_routing_add(allocation, shard, primary);
    copy->reason = (uint8_t)reason;
    copy->empty_store = primary && !copy->mounted;
    copy->first_copy = reason == INDEX_CREATED;
    copy->unassigned_ns = cluster_now(allocation->cluster);
    copy->queued = allocation->decisions;
    if (primary)
        shard_table_mut(allocation, shard)->primary = routing_id(allocation, copy);
    shard_routing_end_change(allocation, copy);
    return routing_id(allocation, copy);
}

RoutingId routing_add_search_replica(RoutingAllocation *allocation, ShardId shard, UnassignedReason reason)
{
    RoutingId id = routing_add(allocation, shard, false, reason);
    routing_mut(allocation, id)->search_only = true;
    return id;
}

/* The copy stops recovering or serving. */
static void vacate(RoutingAllocation *allocation, ShardRouting *copy)
{
    NOTIFY(shard_changing, allocation, copy->shard);
    departures_note(allocation, copy);
    if (copy->state == INITIALIZING)
        recovery_cancel(allocation, copy);
    else if (copy->state != UNASSIGNED && !allocation->is_scratch)
        copy_retire(allocation->cluster, copy->shard, copy->node);
}

void routing_remove(RoutingAllocation *allocation, RoutingId id)
{
    vacate(allocation, routing_mut(allocation, id));
    shard_routing_remove(allocation, routing_mut(allocation, id));
}

static void begin_recovery(RoutingAllocation *allocation, ShardRouting *copy, NodeId node, const char *reason)
{
    bool local = (copy->primary && copy->partner == ID_NONE) || copy->search_only;
    copy->state = INITIALIZING;
    copy->node = node;
    copy->sender = local ? node : primary_of(allocation, copy->shard)->node;
    copy->delayed = false;
    copy->reserved_in = 0;
    copy->arrival = allocation->arrivals > 0 ? ++allocation->arrivals : 0;
    if (copy->arrival > 0)
        ids_add(allocation->arrived, routing_id(allocation, copy));
    copy->info_number = allocation->info.number;
    shard_routing_end_change(allocation, copy);
    recovery_begin(allocation, copy, reason);
}

void routing_initialize(RoutingAllocation *allocation, RoutingId id, NodeId node, const char *reason)
{
    shard_routing_begin_change(allocation, routing_mut(allocation, id));
    begin_recovery(allocation, routing_mut(allocation, id), node, reason);
}

void routing_relocate(RoutingAllocation *allocation, RoutingId source_id, NodeId node, const char *reason)
{
    ShardRouting *target = shard_routing_add(allocation, routing_at(allocation, source_id)->shard,
                                             routing_at(allocation, source_id)->primary);
    ShardRouting *source = routing_mut(allocation, source_id);
    shard_routing_begin_change(allocation, source);
    source->state = RELOCATING;
    source->partner = routing_id(allocation, target);
    shard_routing_end_change(allocation, source);
    target->partner = source_id;
    target->search_only = source->search_only;
    begin_recovery(allocation, target, node, reason);
}

void routing_cancel_relocation(RoutingAllocation *allocation, RoutingId source_id)
{
    ShardRouting *source = routing_mut(allocation, source_id);
    routing_remove(allocation, source->partner);
    shard_routing_begin_change(allocation, source);
    source->state = STARTED;
    source->partner = ID_NONE;
    shard_routing_end_change(allocation, source);
}

void routing_orphan_target(RoutingAllocation *allocation, RoutingId source_id)
{
    ShardRouting *target = routing_mut(allocation, routing_at(allocation, source_id)->partner);
    routing_remove(allocation, source_id);
    shard_routing_begin_change(allocation, target);
    target->partner = ID_NONE;
    target->reason = NODE_LEFT;
    shard_routing_end_change(allocation, target);
    recovery_becomes_rebuild(allocation, target);
}

/* A mounted copy can be had again at any time. In Elasticsearch it waits only for a node that is marked as restarting,
 * and in OpenSearch only if it is a replica. */
static bool waits_for_node(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (copy->reason != NODE_LEFT && copy->reason != NODE_RESTARTING)
        return false;
    if (copy->remote_pool)
        return !copy->primary;
    return !copy->mounted || routing_node_at(allocation, copy->last_node)->shutdown == SHUTDOWN_RESTART;
}

void routing_unassign(RoutingAllocation *allocation, RoutingId id, UnassignedReason reason)
{
    ShardRouting *copy = routing_mut(allocation, id);
    vacate(allocation, copy);
    shard_routing_begin_change(allocation, copy);
    copy->last_node = copy->node;
    copy->node = ID_NONE;
    copy->state = UNASSIGNED;
    copy->reason = (uint8_t)reason;
    copy->delayed = waits_for_node(allocation, copy);
    copy->failures = reason == ALLOCATION_FAILED ? copy->failures + 1 : 0;
    copy->unassigned_ns = cluster_now(allocation->cluster);
    copy->queued = allocation->decisions;
    shard_routing_end_change(allocation, copy);
}

static const ShardRouting *first_initializing(const RoutingAllocation *allocation, ShardId shard,
                                              const ShardRouting *but)
{
    EACH_ROUTING (allocation, shard, copy)
        if (copy->state == INITIALIZING && copy != but)
            return copy;
    return NULL;
}

void routing_fail_followers(RoutingAllocation *allocation, const ShardRouting *primary)
{
    for (const ShardRouting *copy = NULL; (copy = first_initializing(allocation, primary->shard, primary));) {
        if (copy->partner != ID_NONE)
            routing_cancel_relocation(allocation, copy->partner);
        else
            routing_unassign(allocation, routing_id(allocation, copy), PRIMARY_FAILED);
    }
}

void routing_fail_target(RoutingAllocation *allocation, const ShardRouting *target)
{
    if (target->primary)
        routing_fail_followers(allocation, target);
    routing_cancel_relocation(allocation, target->partner);
}

static void note_new_role(const RoutingAllocation *allocation, ShardRouting *copy)
{
    if (!allocation->profile->info_outlives_role)
        copy->info_number = allocation->info.number;
}

static void set_role(RoutingAllocation *allocation, ShardRouting *copy, bool primary)
{
    shard_routing_begin_change(allocation, copy);
    copy->primary = primary;
    note_new_role(allocation, copy);
    shard_routing_end_change(allocation, copy);
}

static void take_lead(RoutingAllocation *allocation, const ShardRouting *copy)
{
    shard_table_mut(allocation, copy->shard)->primary = routing_id(allocation, copy);
    shard_table_mut(allocation, copy->shard)->last_primary = copy->node;
    if (!allocation->is_scratch && node_is_up(allocation->cluster, copy->node)) {
        copy_serve(allocation->cluster, copy->shard, copy->node);
        shard_set_leader(allocation->cluster, copy->shard, copy->node);
    }
}

void routing_promote(RoutingAllocation *allocation, RoutingId id)
{
    Cluster *cluster = allocation->cluster;
    ShardRouting *replica = routing_mut(allocation, id);
    ShardRouting *lost = routing_mut(allocation, shard_table_at(allocation, replica->shard)->primary);
    set_role(allocation, lost, false);
    lost->delayed = waits_for_node(allocation, lost);
    set_role(allocation, replica, true);
    take_lead(allocation, replica);
    if (!allocation->is_scratch && node_is_up(cluster, replica->node))
        recorder_leader_change(
            cluster, replica->shard, lost->last_node, replica->node,
            log_reason(cluster, "promoted: the primary was lost with %s", node_name(allocation, lost->last_node)));
}

static bool all_started(const RoutingAllocation *allocation, ShardId shard)
{
    EACH_ROUTING (allocation, shard, copy)
        if (copy->state != STARTED)
            return false;
    return true;
}

void routing_clean_disks(RoutingAllocation *allocation, ShardId shard)
{
    Cluster *cluster = allocation->cluster;
    if (allocation->is_scratch || !all_started(allocation, shard))
        return;
    for (CopyId id = cluster_shard(cluster, shard)->first_copy; id != ID_NONE;) {
        const Copy *stored = cluster_copy(cluster, id);
        id = stored->next;
        if (stored->state != COPY_IDLE || routing_on_node(allocation, shard, stored->node))
            continue;
        copy_mark(cluster, shard, stored->node, COPY_OUT_OF_SYNC | COPY_WITHOUT_LEASE);
        NOTIFY(disk_cleaned, allocation, stored->node);
        if (node_is_up(cluster, stored->node))
            copy_delete(cluster, shard, stored->node);
    }
}

static void become_started(RoutingAllocation *allocation, ShardRouting *copy)
{
    copy->state = STARTED;
    copy->partner = ID_NONE;
    copy->reason = NOT_UNASSIGNED;
    copy->empty_store = copy->first_copy = false;
    copy->failures = 0;
    note_new_role(allocation, copy);
    /* The cluster info knows a copy that is back where it saw one. */
    if (departures_include(allocation, copy->shard, copy->node))
        copy->info_number = allocation->info.number - 1;
    shard_routing_end_change(allocation, copy);
    if (copy->primary)
        take_lead(allocation, copy);
}

/* Recoveries that read from the old primary begin again from the new one. */
static void follow_primary(RoutingAllocation *allocation, const ShardRouting *primary)
{
    EACH_ROUTING (allocation, primary->shard, follower) {
        if (follower->state != INITIALIZING || follower->search_only)
            continue;
        ShardRouting *copy = routing_for_writing(allocation, follower);
        shard_routing_begin_change(allocation, copy);
        copy->sender = primary->node;
        shard_routing_end_change(allocation, copy);
        recovery_restart(allocation, copy);
    }
}

static void start(RoutingAllocation *allocation, ShardRouting *copy)
{
    NOTIFY(shard_changing, allocation, copy->shard);
    if (!recovery_finish(allocation, copy))
        return;
    const ShardRouting *source = routing_or_null(allocation, copy->partner);
    shard_routing_begin_change(allocation, copy);
    become_started(allocation, copy);
    if (source) {
        NodeId left = source->node;
        routing_remove(allocation, routing_id(allocation, source));
        const Copy *leftover = allocation->is_scratch ? NULL : copy_on(allocation->cluster, copy->shard, left);
        if (leftover)
            copy_mark(allocation->cluster, copy->shard, left, leftover->marks | COPY_OUT_OF_SYNC);
        if (copy->primary)
            follow_primary(allocation, copy);
    }
    routing_clean_disks(allocation, copy->shard);
}

void routing_start_recovered(RoutingAllocation *allocation, uint32_t count)
{
    for (int primaries = 0; primaries <= 1; primaries++) {
        for (uint32_t i = 0; i < count; i++) {
            ShardRouting *copy = routing_mut(allocation, ids_at(allocation->recovered, i));
            if (copy->recovered && copy->primary == primaries)
                start(allocation, copy);
        }
    }
    g_array_remove_range(allocation->recovered, 0, count);
}

void routing_place(RoutingAllocation *allocation, RoutingId id, NodeId node)
{
    ShardRouting *copy = routing_mut(allocation, id);
    shard_routing_begin_change(allocation, copy);
    copy_serve(allocation->cluster, copy->shard, node);
    copy->node = node;
    copy->info_number = allocation->info.number;
    become_started(allocation, copy);
}

void routing_lift(RoutingAllocation *allocation, RoutingId id)
{
    ShardRouting *copy = routing_mut(allocation, id);
    shard_routing_begin_change(allocation, copy);
    copy_delete(allocation->cluster, copy->shard, copy->node);
    copy->node = ID_NONE;
    copy->state = UNASSIGNED;
    shard_routing_end_change(allocation, copy);
}

void routing_reset_failures(RoutingAllocation *allocation)
{
    bool any = allocation->profile->resets_failed_moves_alone;
    for (RoutingId id = 0; id < allocation->routings->len; id++)
        any |= routing_at(allocation, id)->state == UNASSIGNED && routing_at(allocation, id)->failures > 0;
    for (RoutingId id = 0; any && id < allocation->routings->len; id++)
        if (routing_at(allocation, id)->state != INITIALIZING)
            routing_mut(allocation, id)->failures = 0;
}

const ShardRouting *routing_on_node(const RoutingAllocation *allocation, ShardId shard, NodeId node)
{
    EACH_ROUTING (allocation, shard, copy)
        if (copy->node == node)
            return copy;
    return NULL;
}
