#include "models/elasticsearch/routing/routing.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/shard_routing.h"

EntryId routing_add(Allocator *allocator, ShardId shard, bool primary, UnassignedReason reason)
{
    ShardRouting *entry = entries_add(allocator, shard, primary);
    entry->reason = (uint8_t)reason;
    entry->empty_store = primary;
    entry->first_copy = reason == INDEX_CREATED;
    entry->unassigned_ns = cluster_now(allocator->cluster);
    entry->queued = allocator->decisions;
    if (primary)
        group_at(allocator, shard)->primary = entry_id(allocator, entry);
    entries_end_change(allocator, entry);
    return entry_id(allocator, entry);
}

/* The copy stops recovering or serving. */
static void vacate(Allocator *allocator, ShardRouting *entry)
{
    notify_shard_changing(allocator, entry->shard);
    if (entry->state == INITIALIZING)
        recovery_cancel(allocator, entry);
    else if (entry->state != UNASSIGNED && !allocator->is_scratch)
        copy_retire(allocator->cluster, entry->shard, entry->node);
}

void routing_remove(Allocator *allocator, EntryId id)
{
    vacate(allocator, entry_at(allocator, id));
    entries_remove(allocator, entry_at(allocator, id));
}

static void begin_recovery(Allocator *allocator, ShardRouting *entry, NodeId node, const char *reason)
{
    bool local = entry->primary && entry->partner == ID_NONE;
    entry->state = INITIALIZING;
    entry->node = node;
    entry->sender = local ? node : primary_of(allocator, entry->shard)->node;
    entry->delayed = false;
    entry->reserved_in = 0;
    entry->arrival = allocator->arrivals > 0 ? ++allocator->arrivals : 0;
    entry->snapshot = allocator->monitor.number;
    entries_end_change(allocator, entry);
    recovery_begin(allocator, entry, reason);
}

void routing_initialize(Allocator *allocator, EntryId id, NodeId node, const char *reason)
{
    entries_begin_change(allocator, entry_at(allocator, id));
    begin_recovery(allocator, entry_at(allocator, id), node, reason);
}

void routing_relocate(Allocator *allocator, EntryId source_id, NodeId node, const char *reason)
{
    ShardRouting *target =
        entries_add(allocator, entry_at(allocator, source_id)->shard, entry_at(allocator, source_id)->primary);
    ShardRouting *source = entry_at(allocator, source_id);
    entries_begin_change(allocator, source);
    source->state = RELOCATING;
    source->partner = entry_id(allocator, target);
    entries_end_change(allocator, source);
    target->partner = source_id;
    begin_recovery(allocator, target, node, reason);
}

void routing_cancel_relocation(Allocator *allocator, EntryId source_id)
{
    ShardRouting *source = entry_at(allocator, source_id);
    routing_remove(allocator, source->partner);
    entries_begin_change(allocator, source);
    source->state = STARTED;
    source->partner = ID_NONE;
    entries_end_change(allocator, source);
}

void routing_orphan_target(Allocator *allocator, EntryId source_id)
{
    ShardRouting *target = entry_at(allocator, entry_at(allocator, source_id)->partner);
    routing_remove(allocator, source_id);
    entries_begin_change(allocator, target);
    target->partner = ID_NONE;
    target->reason = NODE_LEFT;
    entries_end_change(allocator, target);
    recovery_becomes_rebuild(allocator, target);
}

void routing_unassign(Allocator *allocator, EntryId id, UnassignedReason reason)
{
    ShardRouting *entry = entry_at(allocator, id);
    vacate(allocator, entry);
    entries_begin_change(allocator, entry);
    entry->last_node = entry->node;
    entry->node = ID_NONE;
    entry->state = UNASSIGNED;
    entry->reason = (uint8_t)reason;
    entry->delayed = reason == NODE_LEFT || reason == NODE_RESTARTING;
    entry->failures = reason == ALLOCATION_FAILED ? entry->failures + 1 : 0;
    entry->unassigned_ns = cluster_now(allocator->cluster);
    entry->queued = allocator->decisions;
    entries_end_change(allocator, entry);
}

static ShardRouting *first_initializing(const Allocator *allocator, ShardId shard, const ShardRouting *but)
{
    EACH_ENTRY (allocator, shard, entry)
        if (entry->state == INITIALIZING && entry != but)
            return entry;
    return NULL;
}

void routing_fail_followers(Allocator *allocator, const ShardRouting *primary)
{
    for (ShardRouting *entry = NULL; (entry = first_initializing(allocator, primary->shard, primary));) {
        if (entry->partner != ID_NONE)
            routing_cancel_relocation(allocator, entry->partner);
        else
            routing_unassign(allocator, entry_id(allocator, entry), PRIMARY_FAILED);
    }
}

void routing_fail_target(Allocator *allocator, const ShardRouting *target)
{
    if (target->primary)
        routing_fail_followers(allocator, target);
    routing_cancel_relocation(allocator, target->partner);
}

static void note_new_role(const Allocator *allocator, ShardRouting *entry)
{
    if (!allocator->profile->info_outlives_role)
        entry->snapshot = allocator->monitor.number;
}

static void set_role(Allocator *allocator, ShardRouting *entry, bool primary)
{
    entries_begin_change(allocator, entry);
    entry->primary = primary;
    note_new_role(allocator, entry);
    entries_end_change(allocator, entry);
}

static void take_lead(Allocator *allocator, const ShardRouting *entry)
{
    group_at(allocator, entry->shard)->primary = entry_id(allocator, entry);
    group_at(allocator, entry->shard)->last_primary = entry->node;
    if (!allocator->is_scratch && node_is_up(allocator->cluster, entry->node)) {
        copy_serve(allocator->cluster, entry->shard, entry->node);
        shard_set_leader(allocator->cluster, entry->shard, entry->node);
    }
}

void routing_promote(Allocator *allocator, EntryId id)
{
    Cluster *cluster = allocator->cluster;
    ShardRouting *replica = entry_at(allocator, id);
    ShardRouting *lost = primary_of(allocator, replica->shard);
    set_role(allocator, lost, false);
    set_role(allocator, replica, true);
    take_lead(allocator, replica);
    if (!allocator->is_scratch && node_is_up(cluster, replica->node))
        recorder_leader_change(
            cluster, replica->shard, lost->last_node, replica->node,
            log_reason(cluster, "promoted: the primary was lost with %s", node_name(allocator, lost->last_node)));
}

static bool all_started(const Allocator *allocator, ShardId shard)
{
    EACH_ENTRY (allocator, shard, entry)
        if (entry->state != STARTED)
            return false;
    return true;
}

void routing_clean_disks(Allocator *allocator, ShardId shard)
{
    Cluster *cluster = allocator->cluster;
    if (allocator->is_scratch || !all_started(allocator, shard))
        return;
    for (CopyId id = cluster_shard(cluster, shard)->first_copy; id != ID_NONE;) {
        const Copy *copy = cluster_copy(cluster, id);
        id = copy->next;
        if (copy->state != COPY_IDLE || routing_entry_on(allocator, shard, copy->node))
            continue;
        copy_mark(cluster, shard, copy->node, COPY_OUT_OF_SYNC | COPY_WITHOUT_LEASE);
        node_mark_dirty(allocator, copy->node);
        if (node_is_up(cluster, copy->node))
            copy_delete(cluster, shard, copy->node);
    }
}

static void become_started(Allocator *allocator, ShardRouting *entry)
{
    entry->state = STARTED;
    entry->partner = ID_NONE;
    entry->reason = NOT_UNASSIGNED;
    entry->empty_store = entry->first_copy = false;
    entry->failures = 0;
    note_new_role(allocator, entry);
    entries_end_change(allocator, entry);
    if (entry->primary)
        take_lead(allocator, entry);
}

/* Recoveries that read from the old primary begin again from the new one. */
static void follow_primary(Allocator *allocator, const ShardRouting *primary)
{
    EACH_ENTRY (allocator, primary->shard, entry) {
        if (entry->state != INITIALIZING)
            continue;
        entries_begin_change(allocator, entry);
        entry->sender = primary->node;
        entries_end_change(allocator, entry);
        recovery_restart(allocator, entry);
    }
}

static void start(Allocator *allocator, ShardRouting *entry)
{
    notify_shard_changing(allocator, entry->shard);
    if (!recovery_finish(allocator, entry))
        return;
    ShardRouting *source = entry_or_null(allocator, entry->partner);
    entries_begin_change(allocator, entry);
    become_started(allocator, entry);
    if (source) {
        NodeId left = source->node;
        routing_remove(allocator, entry_id(allocator, source));
        const Copy *leftover = copy_on(allocator->cluster, entry->shard, left);
        if (leftover && !allocator->is_scratch)
            copy_mark(allocator->cluster, entry->shard, left, leftover->marks | COPY_OUT_OF_SYNC);
        if (entry->primary)
            follow_primary(allocator, entry);
    }
    routing_clean_disks(allocator, entry->shard);
}

void routing_start_recovered(Allocator *allocator, uint32_t count)
{
    for (int primaries = 0; primaries <= 1; primaries++) {
        for (uint32_t i = 0; i < count; i++) {
            ShardRouting *entry = entry_at(allocator, ids_at(allocator->recovered, i));
            if (entry->recovered && entry->primary == primaries)
                start(allocator, entry);
        }
    }
    g_array_remove_range(allocator->recovered, 0, count);
}

void routing_place(Allocator *allocator, EntryId id, NodeId node)
{
    ShardRouting *entry = entry_at(allocator, id);
    entries_begin_change(allocator, entry);
    copy_serve(allocator->cluster, entry->shard, node);
    entry->node = node;
    entry->snapshot = allocator->monitor.number;
    become_started(allocator, entry);
}

void routing_lift(Allocator *allocator, EntryId id)
{
    ShardRouting *entry = entry_at(allocator, id);
    entries_begin_change(allocator, entry);
    copy_delete(allocator->cluster, entry->shard, entry->node);
    entry->node = ID_NONE;
    entry->state = UNASSIGNED;
    entries_end_change(allocator, entry);
}

ShardRouting *routing_entry_on(const Allocator *allocator, ShardId shard, NodeId node)
{
    EACH_ENTRY (allocator, shard, entry)
        if (entry->node == node)
            return entry;
    return NULL;
}
