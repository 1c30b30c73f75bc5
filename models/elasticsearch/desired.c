/* The computation of desired.h (DesiredBalanceComputer, ClusterInfoSimulator). */
#include "models/elasticsearch/desired.h"

#include "models/cluster/recorder.h"
#include "models/elasticsearch/balancer.h"
#include "models/elasticsearch/deciders.h"
#include "models/elasticsearch/existing.h"
#include "models/elasticsearch/monitor.h"
#include "models/elasticsearch/routing.h"
#include "models/elasticsearch/scratch.h"
#include "models/elasticsearch/weights.h"

/* Upstream has no such limit: it goes on until newer input comes. */
enum { LEAST_ROUNDS = 1000, ROUNDS_PER_COPY = 10, MOST_CONCURRENT_MOVES = 2 };

static Layout layout_new(void)
{
    return (Layout){ ids_new(), ids_new(), ids_new() };
}

static void layout_free(Layout layout)
{
    g_array_unref(layout.starts);
    g_array_unref(layout.nodes);
    g_array_unref(layout.quotas);
}

Desired *desired_new(void)
{
    Desired *desired = g_new(Desired, 1);
    *desired = (Desired){ .layout = layout_new(),
                          .first_shards = ids_new(),
                          .commands = g_array_new(FALSE, FALSE, sizeof(MoveCommand)) };
    return desired;
}

void desired_free(Desired *desired)
{
    layout_free(desired->layout);
    g_array_unref(desired->commands);
    g_array_unref(desired->first_shards);
    g_free(desired);
}

void desired_forget(Desired *desired)
{
    desired->forgotten = true;
}

static void add_free(Allocator *scratch, NodeId node, double bytes)
{
    DiskView *disk = &member_at(scratch, node)->disk;
    disk->next_free_bytes = CLAMP(disk->next_free_bytes + bytes, 0, disk->total_bytes);
}

static int compare_in_table(const void *left, const void *right, void *scratch)
{
    const Entry *a = entry_at(scratch, *(const EntryId *)left);
    const Entry *b = entry_at(scratch, *(const EntryId *)right);
    int order = ORDER_OF(index_at(scratch, a->index)->hash, index_at(scratch, b->index)->hash);
    order = order ? order : ORDER_OF(a->shard, b->shard);
    return order ? order : ORDER_OF(*(const EntryId *)left, *(const EntryId *)right);
}

static int compare_by_node(const void *left, const void *right, void *scratch)
{
    const Entry *a = entry_at(scratch, *(const EntryId *)left);
    const Entry *b = entry_at(scratch, *(const EntryId *)right);
    int order = ORDER_OF(member_at(scratch, a->node)->hash, member_at(scratch, b->node)->hash);
    order = order ? order : ORDER_OF(a->arrival, b->arrival);
    return order ? order : compare_in_table(left, right, scratch);
}

/* A copy that the computation left alone is listed by its node, and one under way by the node that it leaves. */
static uint64_t listed_hash(const Allocator *real, EntryId id)
{
    const Entry *entry = entry_at(real, id);
    NodeId node = entry_is_relocation_target(entry) ? entry_at(real, entry->partner)->node : entry->node;
    return member_at(real, node)->hash;
}

static int compare_arrivals(const void *left, const void *right, void *context)
{
    const Allocator *scratch = context;
    EntryId a = *(const EntryId *)left;
    EntryId b = *(const EntryId *)right;
    int order = ORDER_OF(entry_at(scratch, a)->arrival, entry_at(scratch, b)->arrival);
    return order ? order : ORDER_OF(listed_hash(scratch->original, a), listed_hash(scratch->original, b));
}

/* Once a primary has moved, those of its replicas that are still on their way set out again, and so arrive last. */
static void restart_followers(Allocator *scratch, ShardId shard, uint32_t next)
{
    GArray *recovered = scratch->recovered;
    g_autoptr(GArray) followers = ids_new();
    for (uint32_t i = next; i < recovered->len; i++) {
        const Entry *entry = entry_at(scratch, ids_at(recovered, i));
        if (entry->shard == shard && entry->partner != ID_NONE)
            ids_add(followers, ids_at(recovered, i));
    }
    g_array_sort_with_data(followers, compare_arrivals, scratch);
    for (uint32_t i = 0; i < followers->len; i++)
        entry_at(scratch, ids_at(followers, i))->arrival = ++scratch->arrivals;
}

static void charge_disks(Allocator *scratch, const Entry *entry)
{
    double bytes = monitor_size(scratch, entry);
    Group *group = group_at(scratch, entry->shard);
    if (entry->partner != ID_NONE) {
        add_free(scratch, entry_at(scratch, entry->partner)->node, bytes);
    } else if (!entry->primary && group->replica_bytes != bytes) {
        /* Replicas had no size, and weighed nothing, until now. */
        group->replica_bytes = bytes;
        weights_drop_sizes(scratch->balancer);
    }
    if (entry->sender != entry->node)
        add_free(scratch, entry->node, -bytes);
}

/* Ends every recovery that has begun. False if there was none. */
static bool complete(Allocator *scratch)
{
    if (scratch->recovered->len == 0)
        return false;
    g_array_sort_with_data(scratch->recovered, compare_by_node, scratch);
    for (uint32_t i = 0; i < scratch->recovered->len; i++) {
        Entry *entry = entry_at(scratch, ids_at(scratch->recovered, i));
        charge_disks(scratch, entry);
        if (entry->primary && entry->partner != ID_NONE)
            restart_followers(scratch, entry->shard, i + 1);
        /* The snapshot knows a copy that is back where it began. */
        const Entry *before = routing_entry_on(scratch->original, entry->shard, entry->node);
        entry->snapshot = before ? before->snapshot : entry->snapshot;
    }
    routing_start_recovered(scratch);
    return true;
}

/* A recovery is charged in full when it ends, so what it had written by the snapshot is given back first. */
static void drop_reservations(Allocator *scratch, NodeId node)
{
    Member *member = member_at(scratch, node);
    double bytes = -member->disk.reserved_bytes;
    for (uint32_t i = 0; member->disk.reserved_bytes > 0 && i < member->entries->len; i++) {
        const Entry *entry = entry_at(scratch, ids_at(member->entries, i));
        bytes += entry->reserved_in == scratch->monitor.number ? monitor_size(scratch, entry) : 0;
    }
    member->disk.next_free_bytes = member->disk.free_bytes;
    add_free(scratch, node, bytes);
}

static Allocator *start_simulation(const Allocator *allocator)
{
    Allocator *scratch = scratch_new(allocator);
    int *moves = &scratch->settings.concurrent_rebalance;
    *moves = *moves < 0 ? MOST_CONCURRENT_MOVES : MIN(*moves, MOST_CONCURRENT_MOVES);
    scratch->settings.initial_primaries = INT_MAX;
    scratch->simulates = true;
    scratch->arrivals = 1;
    g_array_set_size(scratch->bars, 0);
    g_array_set_size(scratch->recovered, 0);
    for (EntryId id = 0; id < scratch->entries->len; id++) {
        Entry *entry = entry_at(scratch, id);
        entry->recovered = entry->state == INITIALIZING;
        if (entry->recovered)
            ids_add(scratch->recovered, id);
    }
    for (uint32_t i = 0; i < scratch->nodes->len; i++)
        drop_reservations(scratch, ids_at(scratch->nodes, i));
    return scratch;
}

static bool has_home(const Allocator *scratch, const Entry *entry)
{
    return entry->state == UNASSIGNED && entry->reason != REALLOCATED_REPLICA && entry->last_node != ID_NONE &&
           member_at(scratch, entry->last_node)->present;
}

/* Copies that were held back take part in the first round if their last node is here. Returns those. */
static GArray *release_held(Allocator *scratch)
{
    GArray *released = ids_new();
    const GArray *unassigned = routing_unassigned(scratch);
    for (uint32_t i = 0; i < unassigned->len; i++) {
        Entry *entry = entry_at(scratch, ids_at(unassigned, i));
        if (entry->held_back && has_home(scratch, entry)) {
            entry->held_back = false;
            ids_add(released, ids_at(unassigned, i));
        }
    }
    return released;
}

static int compare_node_ids(const void *left, const void *right, void *allocator)
{
    return ORDER_OF(member_at(allocator, *(const NodeId *)left)->id, member_at(allocator, *(const NodeId *)right)->id);
}

/* Where the last result had the shard, and where its unassigned copies last were; in the order of the nodes' ids. */
static void list_targets(Allocator *scratch, ShardId shard, GArray *targets)
{
    const NodeId *nodes = NULL;
    g_array_set_size(targets, 0);
    for (uint32_t i = scratch->desired->forgotten ? 0 : desired_nodes(scratch->desired, shard, &nodes); i-- > 0;)
        if (member_at(scratch, nodes[i])->present)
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
        const Entry *entry = routing_entry_on(scratch, shard, ids_at(strays, moved));
        if (deciders_can_allocate(scratch, entry, ids_at(targets, next), ASK_USUAL, NULL) != NO)
            routing_relocate(scratch, entry_id(scratch, entry), ids_at(targets, next), "");
        moved += complete(scratch);
    }
    g_autoptr(GArray) waiting = ids_new();
    EACH_ENTRY (scratch, shard, entry)
        if (entry->state == UNASSIGNED && !entry->held_back)
            ids_add(waiting, entry_id(scratch, entry));
    g_array_sort_with_data(waiting, compare_in_table, scratch);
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
    g_array_sort_with_data(takers, compare_in_table, scratch);
    for (uint32_t i = 0; i < takers->len; i++) {
        EntryId id = ids_at(takers, i);
        if (deciders_can_allocate(scratch, entry_at(scratch, id), offers[id], ASK_USUAL, NULL) != NO)
            routing_initialize(scratch, id, offers[id], "");
        complete(scratch);
    }
}

/* Puts the copies straight where the last result had them. */
static void resume(Allocator *scratch)
{
    g_autoptr(GArray) targets = ids_new();
    g_autoptr(GArray) strays = ids_new();
    g_autofree bool *done = g_new0(bool, scratch->groups->len + 1);
    g_autofree NodeId *offers = g_new0(NodeId, scratch->entries->len + 1);
    for (EntryId id = 0; id < scratch->entries->len; id++)
        offers[id] = ID_NONE;
    g_autoptr(GArray) shards = g_array_copy(scratch->desired->first_shards);
    for (uint32_t i = 0; i < scratch->index_order->len; i++) {
        const Index *index = index_at(scratch, ids_at(scratch->index_order, i));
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

/* These moves end with those of the first round. */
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
}

/* Until the first round the deciders see the disks as the snapshot had them, whatever has been put on them since. */
static bool run_round(Allocator *scratch)
{
    for (uint32_t i = 0; i < scratch->nodes->len; i++) {
        DiskView *disk = &member_at(scratch, ids_at(scratch->nodes, i))->disk;
        disk->free_bytes = disk->next_free_bytes;
        disk->reserved_bytes = 0;
    }
    monitor_take_mean(scratch);
    if (!scratch->balancer->bytes)
        weights_add_sizes(scratch);
    balancer_run(scratch);
    return complete(scratch);
}

/* Keeps `started` in the order of arrival. */
static void insert_started(Allocator *scratch, EntryId *started, uint32_t count, EntryId id)
{
    for (; count > 0 && compare_arrivals(&started[count - 1], &id, scratch) > 0; count--)
        started[count] = started[count - 1];
    started[count] = id;
}

static Layout read_layout(Allocator *scratch)
{
    Layout layout = layout_new();
    uint32_t *starts = (uint32_t *)g_array_set_size(layout.starts, scratch->groups->len + 1)->data;
    uint32_t *quotas = (uint32_t *)g_array_set_size(layout.quotas, scratch->groups->len)->data;
    uint32_t *ids = (uint32_t *)g_array_set_size(layout.nodes, scratch->entries->len)->data;
    starts[0] = 0;
    for (ShardId shard = 0; shard < scratch->groups->len; shard++) {
        uint32_t started = 0;
        uint32_t refused = 0;
        bool some_set_aside = group_at(scratch, shard)->first == ID_NONE; /* its index is yet to be made */
        EACH_ENTRY (scratch, shard, entry) {
            if (entry->state == STARTED)
                insert_started(scratch, ids + starts[shard], started++, entry_id(scratch, entry));
            else if (entry->primary && !entry->held_back)
                refused++;
            else
                some_set_aside = true;
        }
        starts[shard + 1] = starts[shard] + started;
        quotas[shard] = some_set_aside ? started + refused : ID_NONE;
        for (uint32_t i = starts[shard]; i < starts[shard + 1]; i++)
            ids[i] = entry_at(scratch, ids[i])->node;
    }
    g_array_set_size(layout.nodes, starts[scratch->groups->len]);
    return layout;
}

static Layout compute(Allocator *allocator)
{
    if (allocator->nodes->len == 0)
        return layout_new();
    Allocator *scratch = start_simulation(allocator);
    complete(scratch);
    g_autoptr(GArray) released = release_held(scratch);
    resume(scratch);
    apply_commands(scratch);
    int64_t rounds_left = LEAST_ROUNDS + ROUNDS_PER_COPY * scratch->wanted_copies;
    while (run_round(scratch) && --rounds_left > 0) {
        for (uint32_t i = 0; i < released->len; i++)
            entry_at(scratch, ids_at(released, i))->held_back = true;
        g_array_set_size(released, 0);
    }
    if (rounds_left == 0 && !allocator->desired->gave_up)
        recorder_mark(allocator->cluster, MARK_FINDING,
                      "The desired balance did not converge, and was used as it stood.");
    allocator->desired->gave_up |= rounds_left == 0;
    Layout layout = read_layout(scratch);
    scratch_free(scratch);
    return layout;
}

/* The computation sees the table as it was before the first reconciliation, which follows the last result. The second
 * is a reroute of its own. */
void desired_run(Allocator *allocator)
{
    Desired *desired = allocator->desired;
    routing_forget_arrivals(allocator);
    balancer_clear_suspects(allocator);
    Layout next = compute(allocator);
    desired_reconcile(allocator);
    layout_free(desired->layout);
    desired->layout = next;
    desired->forgotten = false;
    g_array_set_size(allocator->bars, 0);
    existing_allocate(allocator);
    desired_reconcile(allocator);
}
