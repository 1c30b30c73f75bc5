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
    if (is_beyond_result(allocation, copy))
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

/* Whether it has moved. */
static bool move_if_forced(RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (deciders_can_remain(allocation, copy, NULL) != NO || !deciders_enable(allocation, copy))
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

static bool move_to_balance(RoutingAllocation *allocation, const ShardRouting *copy)
{
    Decision decision = deciders_can_rebalance(allocation, copy, NULL);
    if (decision == THROTTLE && deciders_can_rebalance_any(allocation) == THROTTLE)
        allocation->hold = ALLOCATION "cluster_concurrent_rebalance";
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

/* The strays that have not left yet, by node. Forced moves take a stream's write index first and its older ones last, and
 * rebalancing the other way round. */
static GArray *list_strays(RoutingAllocation *allocation, const GArray *found, bool forced)
{
    GArray *strays = g_array_sized_new(FALSE, FALSE, sizeof(Stray), found->len);
    for (uint32_t i = 0; i < found->len; i++) {
        RoutingId id = ids_at(found, i);
        const ShardRouting *copy = routing_at(allocation, id);
        if (copy->state != STARTED)
            continue;
        bool is_older = index_at(allocation, copy->index)->rolled_ns != SIM_NEVER;
        int group = !cluster_data(allocation->cluster, copy->index)->rolls_over ? 0 : is_older ? 1 : -1;
        Stray stray = { copy->node, forced ? group : -group, id };
        g_array_append_val(strays, stray);
    }
    g_array_sort_with_data(strays, compare_strays, allocation);
    return strays;
}

static bool goes_before(const RoutingNode *a, const RoutingNode *b)
{
    return a->last_source != b->last_source ? a->last_source < b->last_source : a->hash < b->hash;
}

/* Stays with the node that was a source least recently, until one of its copies moves. */
void reconcile_visit_strays(RoutingAllocation *allocation, const GArray *found, bool forced)
{
    g_autoptr(GArray) strays = list_strays(allocation, found, forced);
    const Stray *items = (const Stray *)(void *)strays->data;
    g_autoptr(GArray) cursors = ids_new();
    for (uint32_t i = 0; i < strays->len; i++)
        if (i == 0 || items[i].node != items[i - 1].node)
            ids_add(cursors, i);
    while (cursors->len > 0) {
        uint32_t turn = 0;
        for (uint32_t i = 1; i < cursors->len; i++)
            if (goes_before(routing_node_at(allocation, items[ids_at(cursors, i)].node),
                            routing_node_at(allocation, items[ids_at(cursors, turn)].node)))
                turn = i;
        uint32_t *cursor = &g_array_index(cursors, uint32_t, turn);
        NodeId node = items[*cursor].node;
        bool moved = false;
        while (!moved && *cursor < strays->len && items[*cursor].node == node)
            moved = (forced ? move_if_forced : move_to_balance)(allocation,
                                                                routing_at(allocation, items[(*cursor)++].copy));
        if (moved)
            routing_node_mut(allocation, node)->last_source = ++allocation->desired->clock;
        else if (!forced && deciders_can_rebalance_any(allocation) != YES)
            return;
        if (*cursor == strays->len || items[*cursor].node != node)
            g_array_remove_index_fast(cursors, turn);
    }
}

void reconcile_move_strays(RoutingAllocation *allocation)
{
    g_autoptr(GArray) found = ids_new();
    for (RoutingId id = 0; id < allocation->routings->len; id++)
        if (desired_is_stray(allocation->desired, routing_at(allocation, id)))
            ids_add(found, id);
    reconcile_visit_strays(allocation, found, true);
    if (deciders_can_rebalance_any(allocation) != NO)
        reconcile_visit_strays(allocation, found, false);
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
