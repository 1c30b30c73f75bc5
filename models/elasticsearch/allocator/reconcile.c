/* The reconciler of desired_balance.h (DesiredBalanceReconciler). It uses no weights, and acts only on a YES. */
#include "models/cluster/probes/recorder.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/routing.h"

typedef struct {
    NodeId node;
    bool throttled;
} Taker;

/* The first that says YES; for an unassigned copy, the first of those that have gone longest without one. */
static Taker find_taker(Allocator *allocator, const ShardRouting *copy, const NodeId *nodes, uint32_t count,
                        AllocationMode mode)
{
    Taker taker = { ID_NONE, false };
    for (uint32_t i = 0; i < count; i++) {
        const RoutingNode *routing_node = routing_node_at(allocator, nodes[i]);
        const RoutingNode *best = taker.node == ID_NONE ? NULL : routing_node_at(allocator, taker.node);
        if (!routing_node->present || routing_on_node(allocator, copy->shard, nodes[i]) ||
            (best && (copy->state != UNASSIGNED || best->last_target <= routing_node->last_target)))
            continue;
        Decision decision = deciders_can_allocate(allocator, copy, nodes[i], mode, NULL);
        taker.node = decision == YES ? nodes[i] : taker.node;
        taker.throttled |= decision == THROTTLE;
    }
    if (taker.node == ID_NONE && taker.throttled)
        allocator->hold = deciders_throttling_setting(allocator, copy);
    return taker;
}

static Taker desired_taker(Allocator *allocator, const ShardRouting *copy, AllocationMode mode)
{
    const NodeId *nodes = NULL;
    uint32_t count = desired_nodes(allocator->desired, copy->shard, &nodes);
    return find_taker(allocator, copy, nodes, count, mode);
}

static bool is_beyond_result(const Allocator *allocator, const ShardRouting *copy)
{
    if (!desired_knows(allocator->desired, copy->shard))
        return true;
    uint32_t assigned = 0;
    EACH_ROUTING (allocator, copy->shard, sibling)
        assigned += sibling->state == STARTED || sibling->state == INITIALIZING;
    return MAX(assigned, !copy->primary) >= ids_at(allocator->desired->layout.quotas, copy->shard);
}

static bool allocate(Allocator *allocator, ShardRouting *copy, G_GNUC_UNUSED void *context)
{
    if (is_beyond_result(allocator, copy))
        return false;
    Taker taker = desired_taker(allocator, copy, ASK_USUAL);
    if (taker.node == ID_NONE && copy->primary && !taker.throttled)
        taker =
            find_taker(allocator, copy, &g_array_index(allocator->nodes, NodeId, 0), allocator->nodes->len, ASK_USUAL);
    if (taker.node == ID_NONE)
        return false;
    routing_node_at(allocator, taker.node)->last_target = ++allocator->desired->clock;
    routing_initialize(allocator, routing_id(allocator, copy), taker.node,
                       unassigned_reason(allocator, copy, "a node of the desired balance"));
    return true;
}

/* Whether it has moved. */
static bool move_if_forced(Allocator *allocator, const ShardRouting *copy)
{
    if (deciders_can_remain(allocator, copy, NULL) != NO || !deciders_enable(allocator, copy))
        return false;
    NodeId node = desired_taker(allocator, copy, ASK_RECONCILER).node;
    if (node == ID_NONE && routing_node_at(allocator, copy->node)->shutdown == SHUTDOWN_REPLACE)
        node = desired_taker(allocator, copy, ASK_REPLACEMENT).node;
    if (node == ID_NONE)
        return false;
    g_autoptr(GString) why = g_string_new(NULL);
    deciders_can_remain(allocator, copy, why);
    routing_relocate(allocator, routing_id(allocator, copy), node, recorder_reason(allocator->cluster, "%s", why->str));
    return true;
}

static bool move_to_balance(Allocator *allocator, const ShardRouting *copy)
{
    Decision decision = deciders_can_rebalance(allocator, copy, NULL);
    if (decision == THROTTLE && deciders_can_rebalance_any(allocator) == THROTTLE)
        allocator->hold = ALLOCATION "cluster_concurrent_rebalance";
    NodeId node = decision == YES ? desired_taker(allocator, copy, ASK_RECONCILER).node : ID_NONE;
    if (node != ID_NONE)
        routing_relocate(allocator, routing_id(allocator, copy), node,
                         "rebalance: the desired balance has the copy on that node");
    return node != ID_NONE;
}

typedef struct {
    NodeId node;
    int group;
    uint32_t position;
    RoutingId copy;
} Stray;

static int compare_strays(const void *left, const void *right)
{
    const Stray *a = left;
    const Stray *b = right;
    int order = ORDER_OF(a->node, b->node);
    order = order ? order : ORDER_OF(a->group, b->group);
    return order ? order : ORDER_OF(a->position, b->position);
}

/* The started copies that are not on a desired node. */
static GArray *find_strays(const Allocator *allocator)
{
    GArray *found = ids_new();
    for (RoutingId id = 0; id < allocator->routings->len; id++) {
        const ShardRouting *copy = routing_at(allocator, id);
        if (copy->state == STARTED && desired_knows(allocator->desired, copy->shard) &&
            !desired_includes(allocator->desired, copy->shard, copy->node))
            ids_add(found, id);
    }
    return found;
}

/* Those that have not left yet, by node. Forced moves take a stream's write index first and its older ones last, and
 * rebalancing the other way round. */
static GArray *list_strays(Allocator *allocator, const GArray *found, bool forced)
{
    GArray *strays = g_array_sized_new(FALSE, FALSE, sizeof(Stray), found->len);
    for (uint32_t i = 0; i < found->len; i++) {
        RoutingId id = ids_at(found, i);
        const ShardRouting *copy = routing_at(allocator, id);
        if (copy->state != STARTED)
            continue;
        listing_sort_node(allocator, routing_node_at(allocator, copy->node));
        bool is_older = index_at(allocator, copy->index)->rolled_ns != SIM_NEVER;
        int group = !cluster_data(allocator->cluster, copy->index)->rolls_over ? 0 : is_older ? 1 : -1;
        Stray stray = { copy->node, forced ? group : -group, copy->position, id };
        g_array_append_val(strays, stray);
    }
    g_array_sort(strays, compare_strays);
    return strays;
}

static bool goes_before(const RoutingNode *a, const RoutingNode *b)
{
    return a->last_source != b->last_source ? a->last_source < b->last_source : a->hash < b->hash;
}

/* Stays with the node that was a source least recently, until one of its copies moves. */
static void visit_strays(Allocator *allocator, const GArray *found, bool forced)
{
    g_autoptr(GArray) strays = list_strays(allocator, found, forced);
    const Stray *items = (const Stray *)(void *)strays->data;
    g_autoptr(GArray) cursors = ids_new();
    for (uint32_t i = 0; i < strays->len; i++)
        if (i == 0 || items[i].node != items[i - 1].node)
            ids_add(cursors, i);
    while (cursors->len > 0) {
        uint32_t turn = 0;
        for (uint32_t i = 1; i < cursors->len; i++)
            if (goes_before(routing_node_at(allocator, items[ids_at(cursors, i)].node),
                            routing_node_at(allocator, items[ids_at(cursors, turn)].node)))
                turn = i;
        uint32_t *cursor = &g_array_index(cursors, uint32_t, turn);
        NodeId node = items[*cursor].node;
        bool moved = false;
        while (!moved && *cursor < strays->len && items[*cursor].node == node)
            moved =
                (forced ? move_if_forced : move_to_balance)(allocator, routing_at(allocator, items[(*cursor)++].copy));
        if (moved)
            routing_node_at(allocator, node)->last_source = ++allocator->desired->clock;
        else if (!forced && deciders_can_rebalance_any(allocator) != YES)
            return;
        if (*cursor == strays->len || items[*cursor].node != node)
            g_array_remove_index_fast(cursors, turn);
    }
}

void desired_reconcile(Allocator *allocator)
{
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++) {
        RoutingNode *routing_node = routing_node_at(allocator, node);
        if (!routing_node->present)
            routing_node->last_target = routing_node->last_source = 0;
    }
    unassigned_visit(allocator, allocate, NULL);
    g_autoptr(GArray) found = find_strays(allocator);
    visit_strays(allocator, found, true);
    if (deciders_can_rebalance_any(allocator) != NO)
        visit_strays(allocator, found, false);
}
