#include "models/elasticsearch/routing/shard_routing.h"

#include "models/elasticsearch/routing/counts.h"
#include "models/elasticsearch/routing/observers.h"

void entries_mark_dirty(Allocator *allocator, ShardRouting *entry)
{
    if (!entry->suspect)
        ids_add(allocator->dirty_shards, entry_id(allocator, entry));
    entry->suspect = true;
}

/* OpenSearch throttles new primaries and a new index's replicas apart from all other recoveries. */
static void count_recovery(Allocator *allocator, const ShardRouting *entry, int sign)
{
    RoutingNode *target = routing_node_at(allocator, entry->node);
    RoutingNode *sender = routing_node_at(allocator, entry->sender);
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

static void count_entry(Allocator *allocator, const ShardRouting *entry, int sign)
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
        RoutingNode *member = routing_node_at(allocator, entry->node);
        node_mark_dirty(allocator, entry->node);
        member->copies += sign;
        member->primaries += entry->primary ? sign : 0;
        IndexCounts *counts = counts_if_kept(allocator->counts, entry->index);
        if (counts)
            counts->routed[entry->node] += sign;
        notify_copy_counted(allocator, entry, sign);
    }
}

void entries_begin_change(Allocator *allocator, ShardRouting *entry)
{
    notify_shard_changing(allocator, entry->shard);
    count_entry(allocator, entry, -1);
    if (entry->state == UNASSIGNED)
        return;
    RoutingNode *member = routing_node_at(allocator, entry->node);
    entry_at(allocator, ids_at(member->entries, member->entries->len - 1))->place = entry->place;
    g_array_remove_index_fast(member->entries, entry->place);
    member->entries_in_order = false;
    if (entry->state != STARTED)
        ids_remove(member->busy, entry_id(allocator, entry));
}

static void mark_shard_dirty(Allocator *allocator, ShardId shard)
{
    allocator->decisions++;
    EACH_ENTRY (allocator, shard, sibling)
        if (sibling->state == STARTED)
            entries_mark_dirty(allocator, sibling);
}

/* A forced primary, or a move that is called off, can take a node past a limit that binds the index's other copies. */
static void mark_neighbours_dirty(Allocator *allocator, const ShardRouting *entry)
{
    const IndexMetadata *index = index_at(allocator, entry->index);
    int limit = index->settings.shards_per_node;
    if (!(limit > 0 && counts_of(allocator, entry->index)->routed[entry->node] > limit) &&
        !(entry->primary && index->settings.primaries_per_node > 0))
        return;
    const GArray *entries = routing_node_at(allocator, entry->node)->entries;
    for (uint32_t i = 0; i < entries->len; i++)
        if (entry_at(allocator, ids_at(entries, i))->index == entry->index)
            entries_mark_dirty(allocator, entry_at(allocator, ids_at(entries, i)));
}

void entries_end_change(Allocator *allocator, ShardRouting *entry)
{
    EntryId id = entry_id(allocator, entry);
    count_entry(allocator, entry, 1);
    mark_shard_dirty(allocator, entry->shard);
    if (entry->state == UNASSIGNED) {
        if (!entry->listed)
            ids_add(allocator->unassigned, id);
        entry->listed = true;
        allocator->unassigned_in_order = false;
        return;
    }
    RoutingNode *member = routing_node_at(allocator, entry->node);
    entry->place = member->entries->len;
    ids_add(member->entries, id);
    member->entries_in_order = false;
    if (entry->state != STARTED)
        ids_add(member->busy, id);
    mark_neighbours_dirty(allocator, entry);
}

ShardRouting *entries_add(Allocator *allocator, ShardId shard, bool primary)
{
    notify_shard_changing(allocator, shard);
    EntryId id = ids_take_slot(allocator->entries, allocator->free_entries);
    ShardRouting *entry = entry_at(allocator, id);
    *entry = (ShardRouting){ .shard = shard,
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

void entries_remove(Allocator *allocator, ShardRouting *entry)
{
    EntryId id = entry_id(allocator, entry);
    entries_begin_change(allocator, entry);
    EntryId *link = &group_at(allocator, entry->shard)->first;
    while (*link != id)
        link = &entry_at(allocator, *link)->next;
    *link = entry->next;
    entry->state = FREE_ENTRY;
    entry->recovered = false;
    ids_add(allocator->free_entries, id);
    mark_shard_dirty(allocator, entry->shard);
}
