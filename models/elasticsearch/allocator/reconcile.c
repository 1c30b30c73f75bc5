#include "models/elasticsearch/allocator/reconcile.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/routing.h"

typedef struct {
    NodeId node;
    bool throttled;
} Taker;

/* The first that says YES; for an unassigned copy, the first of those that have gone longest without one. */
static Taker find_taker(RoutingAllocation *allocation, const ShardRouting *copy, const NodeId *nodes, uint32_t count,
                        AllocationMode mode)
{
    Taker taker = { ID_NONE, false };
    for (uint32_t i = 0; i < count; i++) {
        const RoutingNode *routing_node = routing_node_at(allocation, nodes[i]);
        const RoutingNode *best = taker.node == ID_NONE ? NULL : routing_node_at(allocation, taker.node);
        if (!routing_node->present || routing_on_node(allocation, copy->shard, nodes[i]) ||
            (best && (copy->state != UNASSIGNED || best->last_target <= routing_node->last_target)))
            continue;
        Decision decision = deciders_can_allocate(allocation, copy, nodes[i], mode, NULL);
        taker.node = decision == YES ? nodes[i] : taker.node;
        taker.throttled |= decision == THROTTLE;
    }
    if (taker.node == ID_NONE && taker.throttled)
        allocation->hold = deciders_throttling_setting(allocation, copy);
    return taker;
}

static Taker desired_taker(RoutingAllocation *allocation, const ShardRouting *copy, AllocationMode mode)
{
    const NodeId *nodes = NULL;
    uint32_t count = desired_nodes(allocation->desired, copy->shard, &nodes);
    return find_taker(allocation, copy, nodes, count, mode);
}

static bool is_beyond_result(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (!desired_knows(allocation->desired, copy->shard))
        return true;
    uint32_t assigned = 0;
    EACH_ROUTING (allocation, copy->shard, sibling)
        assigned += sibling->state == STARTED || sibling->state == INITIALIZING;
    return MAX(assigned, !copy->primary) >= desired_shard(allocation->desired, copy->shard)->quota;
}

static bool allocate(RoutingAllocation *allocation, const ShardRouting *copy, G_GNUC_UNUSED void *context)
{
    if (allocation->ops->is_known_to_wait(allocation, routing_id(allocation, copy)) ||
        is_beyond_result(allocation, copy))
        return false;
    Taker taker = desired_taker(allocation, copy, ASK_USUAL);
    if (taker.node == ID_NONE && copy->primary && !taker.throttled)
        taker = find_taker(allocation, copy, &g_array_index(allocation->nodes, NodeId, 0), allocation->nodes->len,
                           ASK_USUAL);
    if (taker.node == ID_NONE)
        return false;
    routing_node_mut(allocation, taker.node)->last_target = ++allocation->desired->clock;
    routing_initialize(allocation, routing_id(allocation, copy), taker.node,
                       unassigned_reason(allocation, copy, "a node of the desired balance"));
    return true;
}

bool reconcile_force_off(RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (!deciders_enable(allocation, copy))
        return false;
    NodeId node = desired_taker(allocation, copy, ASK_RECONCILER).node;
    if (node == ID_NONE && routing_node_at(allocation, copy->node)->shutdown == SHUTDOWN_REPLACE)
        node = desired_taker(allocation, copy, ASK_REPLACEMENT).node;
    if (node == ID_NONE)
        return false;
    g_autoptr(GString) why = g_string_new(NULL);
    deciders_can_remain(allocation, copy, why);
    routing_relocate(allocation, routing_id(allocation, copy), node, log_reason(allocation->cluster, "%s", why->str));
    return true;
}

static bool move_if_forced(RoutingAllocation *allocation, const ShardRouting *copy)
{
    return deciders_can_remain(allocation, copy, NULL) == NO && reconcile_force_off(allocation, copy);
}

bool reconcile_move_to_balance(RoutingAllocation *allocation, const ShardRouting *copy)
{
    Decision decision = deciders_can_rebalance(allocation, copy, NULL);
    if (decision == THROTTLE && deciders_can_rebalance_any(allocation) == THROTTLE)
        allocation->hold = RECONCILE_LIMIT;
    NodeId node = decision == YES ? desired_taker(allocation, copy, ASK_RECONCILER).node : ID_NONE;
    if (node != ID_NONE)
        routing_relocate(allocation, routing_id(allocation, copy), node,
                         "rebalance: the desired balance has the copy on that node");
    return node != ID_NONE;
}

typedef struct {
    NodeId node;
    int group;
    RoutingId copy;
} Stray;

static int compare_strays(const void *left, const void *right, void *allocation)
{
    const Stray *a = left;
    const Stray *b = right;
    int order = ORDER_OF(a->node, b->node);
    order = order ? order : ORDER_OF(a->group, b->group);
    return order ? order : listing_compare(&a->copy, &b->copy, allocation);
}

/* A stream's write index is the lowest, and its older ones are the highest. */
int reconcile_group(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    bool is_older = index_at(allocation, copy->index)->rolled_ns != SIM_NEVER;
    return !cluster_data(allocation->cluster, copy->index)->rolls_over ? 0 : is_older ? 1 : -1;
}

/* By node. */
static GArray *list_strays(RoutingAllocation *allocation, bool forced)
{
    GArray *strays = g_array_new(FALSE, FALSE, sizeof(Stray));
    for (RoutingId id = 0; id < allocation->routings->len; id++) {
        const ShardRouting *copy = routing_at(allocation, id);
        if (!desired_is_stray(allocation->desired, copy))
            continue;
        Stray stray = { copy->node, reconcile_group(allocation, copy) * (forced ? 1 : -1), id };
        g_array_append_val(strays, stray);
    }
    g_array_sort_with_data(strays, compare_strays, allocation);
    return strays;
}

void reconcile_note_source(RoutingAllocation *allocation, NodeId node)
{
    routing_node_mut(allocation, node)->last_source = ++allocation->desired->clock;
}

/* Stays with the node that was a source least recently, until one of its copies moves. */
static void visit_strays(RoutingAllocation *allocation, bool forced)
{
    g_autoptr(GArray) strays = list_strays(allocation, forced);
    const Stray *items = (const Stray *)(void *)strays->data;
    g_autoptr(GArray) cursors = ids_new();
    for (uint32_t i = 0; i < strays->len; i++)
        if (i == 0 || items[i].node != items[i - 1].node)
            ids_add(cursors, i);
    while (cursors->len > 0) {
        uint32_t turn = 0;
        for (uint32_t i = 1; i < cursors->len; i++)
            if (reconcile_goes_before(routing_node_at(allocation, items[ids_at(cursors, i)].node),
                                      routing_node_at(allocation, items[ids_at(cursors, turn)].node)))
                turn = i;
        uint32_t *cursor = &g_array_index(cursors, uint32_t, turn);
        NodeId node = items[*cursor].node;
        bool moved = false;
        while (!moved && *cursor < strays->len && items[*cursor].node == node)
            moved = (forced ? move_if_forced
                            : reconcile_move_to_balance)(allocation, routing_at(allocation, items[(*cursor)++].copy));
        if (moved)
            reconcile_note_source(allocation, node);
        else if (!forced && deciders_can_rebalance_any(allocation) != YES)
            return;
        if (*cursor == strays->len || items[*cursor].node != node)
            g_array_remove_index_fast(cursors, turn);
    }
}

void reconcile_move_strays(RoutingAllocation *allocation)
{
    visit_strays(allocation, true);
    if (deciders_can_rebalance_any(allocation) != NO)
        visit_strays(allocation, false);
}

void reconcile(RoutingAllocation *allocation)
{
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++) {
        RoutingNode *routing_node = routing_node_mut(allocation, node);
        if (!routing_node->present)
            routing_node->last_target = routing_node->last_source = 0;
    }
    unassigned_visit(allocation, allocate, NULL);
    allocation->ops->move_strays(allocation);
}
