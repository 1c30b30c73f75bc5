#include "models/elasticsearch/allocator/resume.h"

#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/simulation.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/routing.h"

static bool has_home(const Allocator *scratch, const ShardRouting *entry)
{
    return entry->state == UNASSIGNED && entry->reason != REALLOCATED_REPLICA && entry->last_node != ID_NONE &&
           routing_node_at(scratch, entry->last_node)->present;
}

GArray *resume_release_held(Allocator *scratch)
{
    GArray *released = ids_new();
    const GArray *unassigned = listing_unassigned(scratch);
    for (uint32_t i = 0; i < unassigned->len; i++) {
        ShardRouting *entry = entry_at(scratch, ids_at(unassigned, i));
        if (entry->held_back && has_home(scratch, entry)) {
            entry->held_back = false;
            ids_add(released, ids_at(unassigned, i));
        }
    }
    return released;
}

static int compare_node_ids(const void *left, const void *right, void *allocator)
{
    return ORDER_OF(routing_node_at(allocator, *(const NodeId *)left)->id,
                    routing_node_at(allocator, *(const NodeId *)right)->id);
}

/* Where the last result had the shard, and where its unassigned copies last were; in the order of the nodes' ids. */
static void list_targets(Allocator *scratch, ShardId shard, GArray *targets)
{
    const NodeId *nodes = NULL;
    g_array_set_size(targets, 0);
    for (uint32_t i = scratch->desired->forgotten ? 0 : desired_nodes(scratch->desired, shard, &nodes); i-- > 0;)
        if (routing_node_at(scratch, nodes[i])->present)
            ids_add(targets, nodes[i]);
    EACH_ENTRY (scratch, shard, entry)
        if (has_home(scratch, entry) && !ids_contain(targets, entry->last_node))
            ids_add(targets, entry->last_node);
}

static bool is_as_desired(const Allocator *scratch, ShardId shard)
{
    EACH_ENTRY (scratch, shard, entry)
        if (entry->state != STARTED || !desired_includes(scratch->desired, shard, entry->node))
            return false;
    return true;
}

/* Copies that are off the targets jump to those that are open, and one that refuses is used up. Each unassigned copy
 * is then offered one of the rest. */
static void resume_shard(Allocator *scratch, ShardId shard, GArray *targets, GArray *strays, NodeId *offers)
{
    list_targets(scratch, shard, targets);
    g_array_set_size(strays, 0);
    EACH_ENTRY (scratch, shard, entry) {
        if (entry->state == STARTED && ids_contain(targets, entry->node))
            ids_remove(targets, entry->node);
        else if (entry->state == STARTED)
            ids_add(strays, entry->node);
    }
    if (targets->len == 0)
        return;
    g_array_sort_with_data(targets, compare_node_ids, scratch);
    g_array_sort_with_data(strays, compare_node_ids, scratch);
    uint32_t next = 0;
    for (uint32_t moved = 0; moved < strays->len && next < targets->len; next++) {
        const ShardRouting *entry = routing_entry_on(scratch, shard, ids_at(strays, moved));
        if (deciders_can_allocate(scratch, entry, ids_at(targets, next), ASK_USUAL, NULL) != NO)
            routing_relocate(scratch, entry_id(scratch, entry), ids_at(targets, next), "");
        moved += simulation_complete(scratch);
    }
    g_autoptr(GArray) waiting = ids_new();
    EACH_ENTRY (scratch, shard, entry)
        if (entry->state == UNASSIGNED && !entry->held_back)
            ids_add(waiting, entry_id(scratch, entry));
    g_array_sort_with_data(waiting, simulation_compare_in_table, scratch);
    for (int primary = 1; primary >= 0; primary--)
        for (uint32_t i = 0; i < waiting->len && next < targets->len; i++)
            if (entry_at(scratch, ids_at(waiting, i))->primary == primary)
                offers[ids_at(waiting, i)] = ids_at(targets, next++);
}

static void take_offers(Allocator *scratch, const NodeId *offers, bool primaries)
{
    g_autoptr(GArray) takers = ids_new();
    for (uint32_t i = 0; i < scratch->unassigned->len; i++) {
        EntryId id = ids_at(scratch->unassigned, i);
        if (offers[id] != ID_NONE && entry_at(scratch, id)->primary == primaries)
            ids_add(takers, id);
    }
    g_array_sort_with_data(takers, simulation_compare_in_table, scratch);
    for (uint32_t i = 0; i < takers->len; i++) {
        EntryId id = ids_at(takers, i);
        if (deciders_can_allocate(scratch, entry_at(scratch, id), offers[id], ASK_USUAL, NULL) != NO)
            routing_initialize(scratch, id, offers[id], "");
        simulation_complete(scratch);
    }
}

void resume_last_result(Allocator *scratch)
{
    g_autoptr(GArray) targets = ids_new();
    g_autoptr(GArray) strays = ids_new();
    g_autofree bool *done = g_new0(bool, scratch->groups->len + 1);
    g_autofree NodeId *offers = g_new0(NodeId, scratch->entries->len + 1);
    for (EntryId id = 0; id < scratch->entries->len; id++)
        offers[id] = ID_NONE;
    g_autoptr(GArray) shards = g_array_copy(scratch->desired->first_shards);
    for (uint32_t i = 0; i < scratch->index_order->len; i++) {
        const IndexMetadata *index = index_at(scratch, ids_at(scratch->index_order, i));
        for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
            if (!is_as_desired(scratch, shard))
                ids_add(shards, shard);
    }
    for (uint32_t i = 0; i < shards->len; i++) {
        if (!done[ids_at(shards, i)])
            resume_shard(scratch, ids_at(shards, i), targets, strays, offers);
        done[ids_at(shards, i)] = true;
    }
    take_offers(scratch, offers, true);
    take_offers(scratch, offers, false);
}

void resume_commands(Allocator *scratch)
{
    GArray *commands = scratch->desired->commands;
    for (uint32_t i = 0; i < commands->len; i++) {
        MoveCommand command = g_array_index(commands, MoveCommand, i);
        const ShardRouting *entry = routing_entry_on(scratch, command.shard, command.from);
        if (entry && entry->state == STARTED && routing_node_at(scratch, command.to)->present &&
            deciders_can_allocate(scratch, entry, command.to, ASK_COMMAND, NULL) != NO)
            routing_relocate(scratch, entry_id(scratch, entry), command.to, "");
    }
    g_array_set_size(commands, 0);
}
