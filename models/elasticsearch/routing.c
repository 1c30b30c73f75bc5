#include "models/elasticsearch/routing.h"

#include "models/cluster/node.h"
#include "models/cluster/recorder.h"
#include "models/cluster/shard.h"
#include "models/elasticsearch/monitor.h"
#include "models/elasticsearch/recovery.h"
#include "models/elasticsearch/weights.h"

void routing_suspect(Allocator *allocator, Entry *entry)
{
    if (!entry->suspect)
        ids_add(allocator->suspects, entry_id(allocator, entry));
    entry->suspect = true;
}

/* OpenSearch throttles new primaries and a new index's replicas apart from all other recoveries. */
static void count_recovery(Allocator *allocator, const Entry *entry, int sign)
{
    Member *target = member_at(allocator, entry->node);
    Member *sender = member_at(allocator, entry->sender);
    bool pools = allocator->profile->is_opensearch;
    if (entry->primary && entry->partner == ID_NONE) {
        target->opening_primaries += sign;
        target->incoming += pools ? 0 : sign;
    } else if (pools && entry->reason == INDEX_CREATED) {
        target->new_incoming += sign;
        sender->new_outgoing += sign;
    } else {
        target->incoming += sign;
        sender->outgoing += sign;
    }
}

static void count_entry(Allocator *allocator, const Entry *entry, int sign)
{
    if (entry_is_relocation_target(entry)) {
        allocator->relocations += sign;
    } else if (!entry_is_active(entry)) {
        allocator->inactive += sign;
        allocator->inactive_primaries += entry->primary ? sign : 0;
    }
    if (entry->state == INITIALIZING)
        count_recovery(allocator, entry, sign);
    if (entry->state == INITIALIZING || entry->state == STARTED) {
        Member *member = member_at(allocator, entry->node);
        member->copies += sign;
        member->primaries += entry->primary ? sign : 0;
        index_at(allocator, entry->index)->on_node[entry->node] += sign;
        weights_count(allocator, entry, entry->node, sign);
    }
}

/* An entry's fields change only between begin_change and end_change. */
static void begin_change(Allocator *allocator, Entry *entry)
{
    monitor_note_sizes(allocator, entry->shard);
    count_entry(allocator, entry, -1);
    if (entry->state == UNASSIGNED)
        return;
    Member *member = member_at(allocator, entry->node);
    entry_at(allocator, ids_at(member->entries, member->entries->len - 1))->place = entry->place;
    g_array_remove_index_fast(member->entries, entry->place);
    member->entries_in_order = false;
    if (entry->state != STARTED)
        ids_remove(member->busy, entry_id(allocator, entry));
}

static void suspect_shard(Allocator *allocator, ShardId shard)
{
    allocator->decisions++;
    EACH_ENTRY (allocator, shard, sibling)
        if (sibling->state == STARTED)
            routing_suspect(allocator, sibling);
}

/* A forced primary, or a move that is called off, can take a node past a limit that binds the index's other copies. */
static void suspect_neighbours(Allocator *allocator, const Entry *entry)
{
    const Index *index = index_at(allocator, entry->index);
    int limit = index->settings.shards_per_node;
    if (!(limit > 0 && index->on_node[entry->node] > limit) &&
        !(entry->primary && index->settings.primaries_per_node > 0))
        return;
    const GArray *entries = member_at(allocator, entry->node)->entries;
    for (uint32_t i = 0; i < entries->len; i++)
        if (entry_at(allocator, ids_at(entries, i))->index == entry->index)
            routing_suspect(allocator, entry_at(allocator, ids_at(entries, i)));
}

static void end_change(Allocator *allocator, Entry *entry)
{
    EntryId id = entry_id(allocator, entry);
    count_entry(allocator, entry, 1);
    suspect_shard(allocator, entry->shard);
    if (entry->state == UNASSIGNED) {
        if (!entry->listed)
            ids_add(allocator->unassigned, id);
        entry->listed = true;
        allocator->unassigned_in_order = false;
        return;
    }
    Member *member = member_at(allocator, entry->node);
    entry->place = member->entries->len;
    ids_add(member->entries, id);
    member->entries_in_order = false;
    if (entry->state != STARTED)
        ids_add(member->busy, id);
    suspect_neighbours(allocator, entry);
}

static Entry *new_entry(Allocator *allocator, ShardId shard, bool primary)
{
    monitor_note_sizes(allocator, shard);
    EntryId id = ids_take_slot(allocator->entries, allocator->free_entries);
    Entry *entry = entry_at(allocator, id);
    *entry = (Entry){ .shard = shard,
                      .index = cluster_shard(allocator->cluster, shard)->data,
                      .number = cluster_shard(allocator->cluster, shard)->number,
                      .node = ID_NONE,
                      .partner = ID_NONE,
                      .next = group_at(allocator, shard)->first,
                      .reason = NOT_UNASSIGNED,
                      .primary = primary,
                      .listed = entry->listed,
                      .suspect = entry->suspect,
                      .model_node = ID_NONE,
                      .last_node = ID_NONE,
                      .transfer = ID_NONE };
    group_at(allocator, shard)->first = id;
    return entry;
}

static void free_entry(Allocator *allocator, Entry *entry)
{
    EntryId id = entry_id(allocator, entry);
    begin_change(allocator, entry);
    EntryId *link = &group_at(allocator, entry->shard)->first;
    while (*link != id)
        link = &entry_at(allocator, *link)->next;
    *link = entry->next;
    entry->state = FREE_ENTRY;
    entry->recovered = false;
    ids_add(allocator->free_entries, id);
    suspect_shard(allocator, entry->shard);
}

EntryId routing_add(Allocator *allocator, ShardId shard, bool primary, UnassignedReason reason)
{
    Entry *entry = new_entry(allocator, shard, primary);
    entry->reason = (uint8_t)reason;
    entry->empty_store = primary;
    entry->first_copy = reason == INDEX_CREATED;
    entry->unassigned_ns = cluster_now(allocator->cluster);
    entry->queued = allocator->decisions;
    if (primary)
        group_at(allocator, shard)->primary = entry_id(allocator, entry);
    end_change(allocator, entry);
    return entry_id(allocator, entry);
}

/* The copy stops recovering or serving. */
static void vacate(Allocator *allocator, Entry *entry)
{
    monitor_note_sizes(allocator, entry->shard);
    if (entry->state == INITIALIZING)
        recovery_cancel(allocator, entry);
    else if (entry->state != UNASSIGNED && !allocator->is_scratch)
        copy_retire(allocator->cluster, entry->shard, entry->node);
}

void routing_remove(Allocator *allocator, EntryId id)
{
    vacate(allocator, entry_at(allocator, id));
    free_entry(allocator, entry_at(allocator, id));
}

static void begin_recovery(Allocator *allocator, Entry *entry, NodeId node, const char *reason)
{
    bool local = entry->primary && entry->partner == ID_NONE;
    entry->state = INITIALIZING;
    entry->node = node;
    entry->sender = local ? node : primary_of(allocator, entry->shard)->node;
    entry->delayed = false;
    entry->reserved_in = 0;
    entry->arrival = allocator->arrivals > 0 ? ++allocator->arrivals : 0;
    entry->snapshot = allocator->monitor.number;
    end_change(allocator, entry);
    recovery_begin(allocator, entry, reason);
}

void routing_initialize(Allocator *allocator, EntryId id, NodeId node, const char *reason)
{
    begin_change(allocator, entry_at(allocator, id));
    begin_recovery(allocator, entry_at(allocator, id), node, reason);
}

void routing_relocate(Allocator *allocator, EntryId source_id, NodeId node, const char *reason)
{
    Entry *target =
        new_entry(allocator, entry_at(allocator, source_id)->shard, entry_at(allocator, source_id)->primary);
    Entry *source = entry_at(allocator, source_id);
    begin_change(allocator, source);
    source->state = RELOCATING;
    source->partner = entry_id(allocator, target);
    end_change(allocator, source);
    target->partner = source_id;
    begin_recovery(allocator, target, node, reason);
}

void routing_cancel_relocation(Allocator *allocator, EntryId source_id)
{
    Entry *source = entry_at(allocator, source_id);
    routing_remove(allocator, source->partner);
    begin_change(allocator, source);
    source->state = STARTED;
    source->partner = ID_NONE;
    end_change(allocator, source);
}

void routing_orphan_target(Allocator *allocator, EntryId source_id)
{
    Entry *target = entry_at(allocator, entry_at(allocator, source_id)->partner);
    routing_remove(allocator, source_id);
    begin_change(allocator, target);
    target->partner = ID_NONE;
    target->reason = NODE_LEFT;
    end_change(allocator, target);
    recovery_becomes_rebuild(allocator, target);
}

void routing_unassign(Allocator *allocator, EntryId id, UnassignedReason reason)
{
    Entry *entry = entry_at(allocator, id);
    vacate(allocator, entry);
    begin_change(allocator, entry);
    entry->last_node = entry->node;
    entry->node = ID_NONE;
    entry->state = UNASSIGNED;
    entry->reason = (uint8_t)reason;
    entry->delayed = reason == NODE_LEFT || reason == NODE_RESTARTING;
    entry->failures = reason == ALLOCATION_FAILED ? entry->failures + 1 : 0;
    entry->unassigned_ns = cluster_now(allocator->cluster);
    entry->queued = allocator->decisions;
    end_change(allocator, entry);
}

static Entry *first_initializing(const Allocator *allocator, ShardId shard, const Entry *but)
{
    EACH_ENTRY (allocator, shard, entry)
        if (entry->state == INITIALIZING && entry != but)
            return entry;
    return NULL;
}

void routing_fail_followers(Allocator *allocator, const Entry *primary)
{
    for (Entry *entry = NULL; (entry = first_initializing(allocator, primary->shard, primary));) {
        if (entry->partner != ID_NONE)
            routing_cancel_relocation(allocator, entry->partner);
        else
            routing_unassign(allocator, entry_id(allocator, entry), PRIMARY_FAILED);
    }
}

void routing_fail_target(Allocator *allocator, const Entry *target)
{
    if (target->primary)
        routing_fail_followers(allocator, target);
    routing_cancel_relocation(allocator, target->partner);
}

/* Before version 8, a snapshot knows a copy by its state and role too. */
static void note_new_role(const Allocator *allocator, Entry *entry)
{
    if (!allocator->profile->is_version_8)
        entry->snapshot = allocator->monitor.number;
}

static void set_role(Allocator *allocator, Entry *entry, bool primary)
{
    begin_change(allocator, entry);
    entry->primary = primary;
    note_new_role(allocator, entry);
    end_change(allocator, entry);
}

static void take_lead(Allocator *allocator, const Entry *entry)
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
    Entry *replica = entry_at(allocator, id);
    Entry *lost = primary_of(allocator, replica->shard);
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
        Copy *copy = cluster_copy(cluster, id);
        id = copy->next;
        if (copy->state != COPY_IDLE || routing_entry_on(allocator, shard, copy->node))
            continue;
        copy->marks = COPY_OUT_OF_SYNC | COPY_WITHOUT_LEASE;
        if (node_is_up(cluster, copy->node))
            copy_delete(cluster, shard, copy->node);
    }
}

static void become_started(Allocator *allocator, Entry *entry)
{
    entry->state = STARTED;
    entry->partner = ID_NONE;
    entry->reason = NOT_UNASSIGNED;
    entry->empty_store = entry->first_copy = false;
    entry->failures = 0;
    note_new_role(allocator, entry);
    end_change(allocator, entry);
    if (entry->primary)
        take_lead(allocator, entry);
}

/* Recoveries that read from the old primary begin again from the new one. */
static void follow_primary(Allocator *allocator, const Entry *primary)
{
    EACH_ENTRY (allocator, primary->shard, entry) {
        if (entry->state != INITIALIZING)
            continue;
        begin_change(allocator, entry);
        entry->sender = primary->node;
        end_change(allocator, entry);
        recovery_restart(allocator, entry);
    }
}

static void start(Allocator *allocator, Entry *entry)
{
    monitor_note_sizes(allocator, entry->shard);
    if (!recovery_finish(allocator, entry))
        return;
    Entry *source = entry_or_null(allocator, entry->partner);
    begin_change(allocator, entry);
    become_started(allocator, entry);
    if (source) {
        NodeId left = source->node;
        routing_remove(allocator, entry_id(allocator, source));
        Copy *leftover = copy_on(allocator->cluster, entry->shard, left);
        if (leftover && !allocator->is_scratch)
            leftover->marks |= COPY_OUT_OF_SYNC;
        if (entry->primary)
            follow_primary(allocator, entry);
    }
    routing_clean_disks(allocator, entry->shard);
}

void routing_start_recovered(Allocator *allocator)
{
    uint32_t count = allocator->recovered->len;
    for (int primaries = 0; primaries <= 1; primaries++) {
        for (uint32_t i = 0; i < count; i++) {
            Entry *entry = entry_at(allocator, ids_at(allocator->recovered, i));
            if (entry->recovered && entry->primary == primaries)
                start(allocator, entry);
        }
    }
    g_array_remove_range(allocator->recovered, 0, count);
}

void routing_place(Allocator *allocator, EntryId id, NodeId node)
{
    Entry *entry = entry_at(allocator, id);
    begin_change(allocator, entry);
    copy_serve(allocator->cluster, entry->shard, node);
    entry->node = node;
    entry->snapshot = allocator->monitor.number;
    become_started(allocator, entry);
}

Entry *routing_entry_on(const Allocator *allocator, ShardId shard, NodeId node)
{
    EACH_ENTRY (allocator, shard, entry)
        if (entry->node == node)
            return entry;
    return NULL;
}

static int compare_listed(const void *left, const void *right, void *context)
{
    const Allocator *allocator = context;
    const Entry *a = entry_at(allocator, *(const EntryId *)left);
    const Entry *b = entry_at(allocator, *(const EntryId *)right);
    int order = allocator->profile->is_opensearch ? ORDER_OF(b->primary, a->primary) : 0;
    order = order ? order : ORDER_OF(a->arrival, b->arrival);
    order = order ? order : ORDER_OF(index_at(allocator, a->index)->hash, index_at(allocator, b->index)->hash);
    order = order ? order : ORDER_OF(group_at(allocator, a->shard)->turn, group_at(allocator, b->shard)->turn);
    return order ? order : ORDER_OF(a->shard, b->shard);
}

void routing_list_in_order(Allocator *allocator, Member *member)
{
    if (member->entries_in_order)
        return;
    g_array_sort_with_data(member->entries, compare_listed, allocator);
    for (uint32_t place = 0; place < member->entries->len; place++)
        entry_at(allocator, ids_at(member->entries, place))->place = place;
    member->entries_in_order = true;
}

void routing_forget_arrivals(Allocator *allocator)
{
    for (uint32_t i = 0; allocator->arrivals > 1 && i < allocator->nodes->len; i++) {
        Member *member = member_at(allocator, ids_at(allocator->nodes, i));
        for (uint32_t k = 0; k < member->busy->len; k++) {
            Entry *entry = entry_at(allocator, ids_at(member->busy, k));
            member->entries_in_order &= entry->arrival == 0;
            entry->arrival = 0;
        }
    }
    allocator->arrivals = 0;
}

static int compare_priority(const void *left, const void *right, void *context)
{
    const Allocator *allocator = context;
    const Entry *a = entry_at(allocator, *(const EntryId *)left);
    const Entry *b = entry_at(allocator, *(const EntryId *)right);
    int order =
        ORDER_OF(index_at(allocator, b->index)->settings.priority, index_at(allocator, a->index)->settings.priority);
    order = order ? order : ORDER_OF(b->index, a->index);
    order = order ? order : ORDER_OF(a->number, b->number);
    return order ? order : ORDER_OF(a->queued, b->queued);
}

const GArray *routing_unassigned(Allocator *allocator)
{
    GArray *list = allocator->unassigned;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->len; i++) {
        Entry *entry = entry_at(allocator, ids_at(list, i));
        entry->listed = entry->state == UNASSIGNED;
        if (entry->listed)
            g_array_index(list, EntryId, kept++) = ids_at(list, i);
    }
    g_array_set_size(list, kept);
    if (!allocator->unassigned_in_order)
        g_array_sort_with_data(list, compare_priority, allocator);
    allocator->unassigned_in_order = true;
    return list;
}
