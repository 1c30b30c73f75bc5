/* The computation of desired.h (DesiredBalanceComputer, ClusterInfoSimulator). */
#include "models/elasticsearch/desired.h"

#include "models/cluster/recorder.h"
#include "models/elasticsearch/balancer.h"
#include "models/elasticsearch/deciders.h"
#include "models/elasticsearch/monitor.h"
#include "models/elasticsearch/routing.h"
#include "models/elasticsearch/scratch.h"
#include "models/elasticsearch/weights.h"

/* Upstream has no such limit: it goes on until newer input comes. */
enum { LEAST_ROUNDS = 1000, ROUNDS_PER_COPY = 10, MOST_CONCURRENT_MOVES = 2 };

Desired *desired_new(void)
{
    Desired *desired = g_new(Desired, 1);
    *desired = (Desired){ .starts = ids_new(),
                          .nodes = ids_new(),
                          .commands = g_array_new(FALSE, FALSE, sizeof(MoveCommand)) };
    return desired;
}

void desired_free(Desired *desired)
{
    g_array_unref(desired->starts);
    g_array_unref(desired->nodes);
    g_array_unref(desired->commands);
    g_free(desired);
}

void desired_forget(Desired *desired)
{
    g_array_set_size(desired->starts, 0);
}

bool desired_includes(const Desired *desired, ShardId shard, NodeId node)
{
    const NodeId *nodes = NULL;
    for (uint32_t i = desired_nodes(desired, shard, &nodes); i-- > 0;)
        if (nodes[i] == node)
            return true;
    return false;
}

static void add_free(Allocator *scratch, NodeId node, double bytes)
{
    DiskView *disk = &member_at(scratch, node)->disk;
    disk->free_bytes = CLAMP(disk->free_bytes + bytes, 0, disk->total_bytes);
}

/* Ends every recovery that has begun. False if there was none. */
static bool complete(Allocator *scratch)
{
    bool any = scratch->recovered->len > 0;
    for (uint32_t i = 0; i < scratch->recovered->len; i++) {
        const Entry *entry = entry_at(scratch, ids_at(scratch->recovered, i));
        if (entry->sender != entry->node)
            add_free(scratch, entry->node, -monitor_size(scratch, entry));
        if (entry->partner != ID_NONE)
            add_free(scratch, entry_at(scratch, entry->partner)->node, monitor_size(scratch, entry));
    }
    routing_start_recovered(scratch);
    return any;
}

static Allocator *start_simulation(const Allocator *allocator)
{
    Allocator *scratch = scratch_new(allocator);
    int *moves = &scratch->settings.concurrent_rebalance;
    *moves = *moves < 0 ? MOST_CONCURRENT_MOVES : MIN(*moves, MOST_CONCURRENT_MOVES);
    scratch->settings.initial_primaries = INT_MAX;
    scratch->simulates = true;
    g_array_set_size(scratch->bars, 0);
    g_array_set_size(scratch->recovered, 0);
    weights_add_sizes(scratch);
    for (uint32_t i = 0; i < scratch->nodes->len; i++) {
        Member *member = member_at(scratch, ids_at(scratch->nodes, i));
        member->disk.reserved_bytes = 0;
        for (uint32_t k = 0; k < member->busy->len; k++) {
            Entry *entry = entry_at(scratch, ids_at(member->busy, k));
            entry->recovered = entry->state == INITIALIZING;
            if (entry->recovered)
                ids_add(scratch->recovered, ids_at(member->busy, k));
        }
    }
    complete(scratch);
    const GArray *unassigned = routing_unassigned(scratch);
    for (uint32_t i = 0; i < unassigned->len; i++) {
        Entry *entry = entry_at(scratch, ids_at(unassigned, i));
        entry->held_back &= entry->last_node == ID_NONE || !member_at(scratch, entry->last_node)->present;
    }
    return scratch;
}

static int compare_node_ids(const void *left, const void *right, void *allocator)
{
    return ORDER_OF(member_at(allocator, *(const NodeId *)left)->hash,
                    member_at(allocator, *(const NodeId *)right)->hash);
}

static void add_target(const Allocator *scratch, ShardId shard, NodeId node, GArray *targets)
{
    if (node != ID_NONE && member_at(scratch, node)->present && !ids_contain(targets, node) &&
        !routing_entry_on(scratch, shard, node))
        ids_add(targets, node);
}

/* A target that refuses is used up. */
static NodeId next_target(const Allocator *scratch, const Entry *entry, GArray *targets)
{
    while (targets->len > 0) {
        NodeId node = ids_at(targets, 0);
        g_array_remove_index(targets, 0);
        if (deciders_can_allocate(scratch, entry, node, ASK_USUAL, NULL) != NO)
            return node;
    }
    return ID_NONE;
}

static const Entry *next_unplaced(const Allocator *scratch, ShardId shard)
{
    const Entry *found = NULL;
    EACH_ENTRY (scratch, shard, entry)
        if (entry->state == UNASSIGNED && !entry->held_back && (!found || entry->primary))
            found = entry;
    return found;
}

/* Puts the shard's copies straight where the last result had them. */
static void resume_shard(Allocator *scratch, ShardId shard, GArray *targets)
{
    const NodeId *nodes = NULL;
    for (uint32_t i = desired_nodes(scratch->desired, shard, &nodes); i-- > 0;)
        add_target(scratch, shard, nodes[i], targets);
    EACH_ENTRY (scratch, shard, entry)
        if (entry->state == UNASSIGNED && !entry->held_back)
            add_target(scratch, shard, entry->last_node, targets);
    if (targets->len == 0)
        return;
    g_autoptr(GArray) strays = ids_new();
    EACH_ENTRY (scratch, shard, entry)
        if (entry->state == STARTED && !desired_includes(scratch->desired, shard, entry->node))
            ids_add(strays, entry->node);
    g_array_sort_with_data(targets, compare_node_ids, scratch);
    g_array_sort_with_data(strays, compare_node_ids, scratch);
    for (uint32_t i = 0; i < strays->len; i++) {
        const Entry *entry = routing_entry_on(scratch, shard, ids_at(strays, i));
        NodeId node = next_target(scratch, entry, targets);
        if (node != ID_NONE)
            routing_relocate(scratch, entry_id(scratch, entry), node, "");
        complete(scratch);
    }
    for (const Entry *entry = NULL; targets->len > 0 && (entry = next_unplaced(scratch, shard));) {
        NodeId node = next_target(scratch, entry, targets);
        if (node != ID_NONE && (!entry->primary || entry->empty_store || entry->last_node == node))
            routing_initialize(scratch, entry_id(scratch, entry), node, "");
        complete(scratch);
    }
    g_array_set_size(targets, 0);
}

static void apply_commands(Allocator *scratch)
{
    GArray *commands = scratch->desired->commands;
    for (uint32_t i = 0; i < commands->len; i++) {
        MoveCommand command = g_array_index(commands, MoveCommand, i);
        const Entry *entry = routing_entry_on(scratch, command.shard, command.from);
        if (entry && entry->state == STARTED && member_at(scratch, command.to)->present &&
            deciders_can_allocate(scratch, entry, command.to, ASK_COMMAND, NULL) != NO)
            routing_relocate(scratch, entry_id(scratch, entry), command.to, "");
    }
    g_array_set_size(commands, 0);
    complete(scratch);
}

static void publish(const Allocator *scratch, Desired *desired)
{
    uint32_t count = 0;
    g_array_set_size(desired->starts, scratch->groups->len + 1);
    g_array_set_size(desired->nodes, scratch->entries->len);
    for (ShardId shard = 0; shard < scratch->groups->len; shard++) {
        g_array_index(desired->starts, uint32_t, shard) = count;
        EACH_ENTRY (scratch, shard, entry)
            if (entry->state == STARTED)
                g_array_index(desired->nodes, NodeId, count++) = entry->node;
    }
    g_array_index(desired->starts, uint32_t, scratch->groups->len) = count;
}

void desired_compute(Allocator *allocator)
{
    Allocator *scratch = start_simulation(allocator);
    g_autoptr(GArray) targets = ids_new();
    for (uint32_t i = 0; i < scratch->index_order->len; i++) {
        const Index *index = index_at(scratch, ids_at(scratch->index_order, i));
        for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
            resume_shard(scratch, shard, targets);
    }
    apply_commands(scratch);
    int64_t rounds_left = LEAST_ROUNDS + ROUNDS_PER_COPY * scratch->wanted_copies;
    do
        balancer_run(scratch);
    while (complete(scratch) && --rounds_left > 0);
    if (rounds_left == 0 && !allocator->desired->gave_up)
        recorder_mark(allocator->cluster, MARK_FINDING,
                      "The desired balance did not converge, and was used as it stood.");
    allocator->desired->gave_up |= rounds_left == 0;
    publish(scratch, allocator->desired);
    scratch_free(scratch);
}

void desired_run(Allocator *allocator)
{
    if (allocator->nodes->len == 0)
        return;
    desired_reconcile(allocator);
    desired_compute(allocator);
    desired_reconcile(allocator);
}
