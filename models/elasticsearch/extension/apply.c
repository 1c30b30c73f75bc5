/* The part of extension.h that carries out what upstream has decided. */
#include "models/cluster/actions.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/allocator/simulation.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/master/indices.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

/* One shard's. */
typedef struct {
    CopyRow *first, *end;
} Rows;

static UnassignedReason reason_of(const CopyRow *row)
{
    UnassignedReason reason = INDEX_CREATED;
    while (reason != NOT_UNASSIGNED && g_strcmp0(unassigned_reason_names[reason], row->reason) != 0)
        reason++;
    return reason;
}

static CopyRow *row_of(Rows rows, RoutingId id)
{
    for (CopyRow *row = rows.first; row < rows.end; row++)
        if (row->at.id == id)
            return row;
    return NULL;
}

/* The new row that a copy which lost its place has become; NULL if the copy is no longer wanted. */
static CopyRow *successor_of(Rows rows, bool left_with_node)
{
    for (CopyRow *row = rows.first; row < rows.end; row++)
        if (row->at.id == ID_NONE && reason_of(row) != REPLICA_ADDED &&
            left_with_node == (reason_of(row) == NODE_LEFT || reason_of(row) == NODE_RESTARTING))
            return row;
    return NULL;
}

static void withdraw(RoutingAllocation *allocation, const AllocationRequest *request, Rows rows, RoutingId id)
{
    const ShardRouting *copy = routing_at(allocation, id);
    const CopyRow *kept = row_of(rows, id);
    if (copy->state == RELOCATING && !kept && row_of(rows, copy->partner)) {
        routing_orphan_target(allocation, id);
        return;
    }
    if (copy->state == RELOCATING && (!kept || kept->target.node != routing_at(allocation, copy->partner)->node))
        routing_cancel_relocation(allocation, id);
    if (kept)
        return;
    CopyRow *successor = copy->state == UNASSIGNED
                             ? NULL
                             : successor_of(rows, request->kind == REQUEST_NODE_LEFT && copy->node == request->node);
    if (successor) {
        successor->at.id = id;
        routing_unassign(allocation, id, reason_of(successor));
    } else {
        routing_remove(allocation, id);
    }
}

/* Afterwards each row has a copy, and only new recoveries are left to do. */
static void withdraw_copies(RoutingAllocation *allocation, const AllocationRequest *request, Rows rows)
{
    ShardId shard = rows.first->shard;
    g_autoptr(GArray) routings = ids_new();
    EACH_ROUTING (allocation, shard, copy)
        if (!copy->primary && !routing_is_relocation_target(copy))
            ids_add(routings, routing_id(allocation, copy));
    /* Last, as the others' recoveries read from it. */
    ids_add(routings, shard_table_at(allocation, shard)->primary);
    for (guint i = 0; i < routings->len; i++)
        withdraw(allocation, request, rows, ids_at(routings, i));
    for (CopyRow *row = rows.first; row < rows.end; row++) {
        if (row->at.id == ID_NONE)
            row->at.id = routing_add(allocation, shard, false, reason_of(row));
        if (row->primary && !routing_at(allocation, row->at.id)->primary)
            routing_promote(allocation, row->at.id);
    }
    if ((size_t)(rows.end - rows.first) < routings->len)
        routing_clean_disks(allocation, shard);
}

static void begin_recovery(RoutingAllocation *allocation, const AllocationRequest *request, const CopyRow *row)
{
    ShardRouting *copy = routing_mut(allocation, row->at.id);
    if (row->at.node == ID_NONE) {
        copy->delayed = row->delayed;
        copy->failures = row->failures;
    } else if (copy->state == UNASSIGNED) {
        bool has_data = copy->primary ? !copy->empty_store
                                      : recovery_holding(allocation, row->shard, row->at.node) >= HOLDS_SAME_FILES;
        routing_initialize(allocation, row->at.id, row->at.node,
                           has_data ? "the node still has its data"
                                    : unassigned_reason(allocation, copy, "the real balancer's choice"));
    } else if (row->target.node != ID_NONE && copy->state == STARTED) {
        routing_relocate(allocation, row->at.id, row->target.node,
                         request->kind == REQUEST_MOVE ? "manual move"
                         : row->why                    ? log_reason(allocation->cluster, "%s", row->why)
                                                       : "rebalance: the real balancer's choice");
    }
}

/* Upstream does not say which setting keeps further copies waiting. The native model, trying for more, does. */
static void find_hold(RoutingAllocation *allocation)
{
    RoutingAllocation *scratch = scratch_new(allocation);
    gateway_allocate(scratch);
    scratch->ops->balance(scratch);
    allocation->hold = scratch->hold;
    scratch_free(scratch);
}

void extension_apply(Allocator *allocator, const AllocationRequest *request, GArray *rows, const uint32_t *copies)
{
    RoutingAllocation *allocation = &allocator->allocation;
    for (guint i = 0; i < allocation->index_order->len; i++) {
        DataId index = ids_at(allocation->index_order, i);
        /* Until time 0, an index with a placement has no routing for a null in it, and so seems to want fewer. */
        if (!index_at(allocation, index)->frozen && copies[index] != index_at(allocation, index)->copies)
            indices_want_copies(allocation, index, copies[index]);
    }
    for (guint first = 0, end = 0; first < rows->len; first = end) {
        while (end < rows->len && g_array_index(rows, CopyRow, end).shard == g_array_index(rows, CopyRow, first).shard)
            end++;
        withdraw_copies(allocation, request,
                        (Rows){ &g_array_index(rows, CopyRow, first), &g_array_index(rows, CopyRow, end) });
    }
    for (guint i = 0; i < rows->len; i++)
        begin_recovery(allocation, request, &g_array_index(rows, CopyRow, i));
    if (request->kind == REQUEST_REROUTE && allocation->cluster->open_transfers > 0) {
        allocation->rebalance_was_cut = true;
        find_hold(allocation);
    }
}

void extension_adopt_orders(Allocator *allocator, TieOrders orders)
{
    RoutingAllocation *allocation = &allocator->allocation;
    g_assert(orders.nodes->len == allocation->nodes->len && orders.indices->len == allocation->index_order->len);
    for (uint32_t i = 0; i < orders.nodes->len; i++) {
        g_array_index(allocation->nodes, NodeId, i) = ids_at(orders.nodes, i);
        routing_node_mut(allocation, ids_at(orders.nodes, i))->hash = i;
        routing_node_mut(allocation, ids_at(orders.nodes, i))->routings_in_order = false;
    }
    for (uint32_t i = 0; i < orders.indices->len; i++) {
        g_array_index(allocation->index_order, DataId, i) = ids_at(orders.indices, i);
        index_mut(allocation, ids_at(orders.indices, i))->hash = i;
    }
    NOTIFY(reordered, allocation);
    for (uint32_t i = 0; i < orders.listed_shards->len; i++)
        shard_table_mut(allocation, ids_at(orders.listed_shards, i))->turn = i;
    g_array_append_vals(g_array_set_size(allocation->desired->first_shards, 0), orders.resumed_shards->data,
                        orders.resumed_shards->len);
    NOTIFY(attributes_refreshed, allocation);
}
