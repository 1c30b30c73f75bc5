#include "models/upstream/elasticsearch/apply.h"

#include "models/cluster/probes/recorder.h"
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/allocator/scratch.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/master/indices.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"
#include "models/upstream/elasticsearch/rows.h"

/* One shard's. */
typedef struct {
    UpstreamRow *first, *end;
} Rows;

static UpstreamRow *row_of(Rows rows, RoutingId entry)
{
    for (UpstreamRow *row = rows.first; row < rows.end; row++)
        if (row->entry == entry)
            return row;
    return NULL;
}

/* The new row that a copy which lost its place has become; NULL if the copy is no longer wanted. */
static UpstreamRow *successor_of(Rows rows, bool left_with_node)
{
    for (UpstreamRow *row = rows.first; row < rows.end; row++)
        if (row->entry == ID_NONE && row->reason != REPLICA_ADDED &&
            left_with_node == (row->reason == NODE_LEFT || row->reason == NODE_RESTARTING))
            return row;
    return NULL;
}

static void withdraw(Allocator *allocator, const AllocationRequest *allocation, Rows rows, RoutingId id)
{
    const ShardRouting *entry = routing_at(allocator, id);
    const UpstreamRow *kept = row_of(rows, id);
    if (entry->state == RELOCATING && !kept && row_of(rows, entry->partner)) {
        routing_orphan_target(allocator, id);
        return;
    }
    if (entry->state == RELOCATING && (!kept || kept->target != routing_at(allocator, entry->partner)->node))
        routing_cancel_relocation(allocator, id);
    if (kept)
        return;
    UpstreamRow *successor = entry->state == UNASSIGNED ? NULL
                                                        : successor_of(rows, allocation->kind == REQUEST_NODE_LEFT &&
                                                                                 entry->node == allocation->node);
    if (successor) {
        successor->entry = id;
        routing_unassign(allocator, id, successor->reason);
    } else {
        routing_remove(allocator, id);
    }
}

/* Afterwards each row has a copy, and only new recoveries are left to do. */
static void withdraw_copies(Allocator *allocator, const AllocationRequest *allocation, Rows rows)
{
    ShardId shard = rows.first->shard;
    g_autoptr(GArray) routings = ids_new();
    EACH_ROUTING (allocator, shard, entry)
        if (!entry->primary && !routing_is_relocation_target(entry))
            ids_add(routings, routing_id(allocator, entry));
    /* Last, as the others' recoveries read from it. */
    ids_add(routings, shard_table_at(allocator, shard)->primary);
    for (guint i = 0; i < routings->len; i++)
        withdraw(allocator, allocation, rows, ids_at(routings, i));
    for (UpstreamRow *row = rows.first; row < rows.end; row++) {
        if (row->entry == ID_NONE)
            row->entry = routing_add(allocator, shard, false, row->reason);
        if (row->primary && !routing_at(allocator, row->entry)->primary)
            routing_promote(allocator, row->entry);
    }
    if ((size_t)(rows.end - rows.first) < routings->len)
        routing_clean_disks(allocator, shard);
}

static void begin_recovery(Allocator *allocator, const AllocationRequest *allocation, const UpstreamRow *row)
{
    ShardRouting *entry = routing_at(allocator, row->entry);
    if (row->state == UNASSIGNED) {
        entry->delayed = row->delayed;
        entry->failures = row->failures;
    } else if (entry->state == UNASSIGNED) {
        bool has_data = entry->primary ? !entry->empty_store
                                       : recovery_holding(allocator, row->shard, row->node) >= HOLDS_SAME_FILES;
        routing_initialize(allocator, row->entry, row->node,
                           has_data ? "the node still has its data"
                                    : unassigned_reason(allocator, entry, "the real balancer's choice"));
    } else if (row->state == RELOCATING && entry->state == STARTED) {
        routing_relocate(allocator, row->entry, row->target,
                         allocation->kind == REQUEST_MOVE ? "manual move"
                         : row->why                       ? recorder_reason(allocator->cluster, "%s", row->why)
                                                          : "rebalance: the real balancer's choice");
    }
}

static void follow_replica_counts(Allocator *allocator, const json_t *replicas)
{
    for (guint i = 0; i < allocator->index_order->len; i++) {
        DataId id = ids_at(allocator->index_order, i);
        const json_t *count = json_object_get(replicas, cluster_data(allocator->cluster, id)->name);
        if (1 + json_integer_value(count) != index_at(allocator, id)->copies)
            indices_want_copies(allocator, id, 1 + (uint32_t)json_integer_value(count));
    }
}

/* Upstream does not say which setting keeps further copies waiting. The native model, trying for more, does. */
static void find_hold(Allocator *allocator)
{
    Allocator *scratch = scratch_new(allocator);
    gateway_allocate(scratch);
    balancer_run(scratch);
    allocator->hold = scratch->hold;
    scratch_free(scratch);
}

void apply_answer(Allocator *allocator, const AllocationRequest *allocation, const json_t *answer)
{
    const char *refusal = json_string_value(json_object_get(answer, "refusal"));
    if (refusal) {
        g_string_assign(allocation->refusal, refusal);
        return;
    }
    follow_replica_counts(allocator, json_object_get(answer, "replicas"));
    g_autoptr(GArray) all = rows_of_answer(allocator, answer);
    for (guint first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len &&
               g_array_index(all, UpstreamRow, end).shard == g_array_index(all, UpstreamRow, first).shard)
            end++;
        withdraw_copies(allocator, allocation,
                        (Rows){ &g_array_index(all, UpstreamRow, first), &g_array_index(all, UpstreamRow, end) });
    }
    for (guint i = 0; i < all->len; i++)
        begin_recovery(allocator, allocation, &g_array_index(all, UpstreamRow, i));
    if (allocation->kind == REQUEST_REROUTE && allocator->cluster->open_transfers > 0) {
        allocator->rebalance_was_cut = true;
        find_hold(allocator);
    }
}
