/* The reconciler of desired_balance.h (DesiredBalanceReconciler). It uses no weights, and acts only on a YES. */
#include "models/cluster/actions.h"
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
static Taker find_taker(Allocator *allocator, const ShardRouting *entry, const NodeId *nodes, uint32_t count,
                        AllocationMode asker)
{
    Taker taker = { ID_NONE, false };
    for (uint32_t i = 0; i < count; i++) {
        const RoutingNode *member = routing_node_at(allocator, nodes[i]);
        const RoutingNode *best = taker.node == ID_NONE ? NULL : routing_node_at(allocator, taker.node);
        if (!member->present || routing_entry_on(allocator, entry->shard, nodes[i]) ||
            (best && (entry->state != UNASSIGNED || best->last_target <= member->last_target)))
            continue;
        Decision verdict = deciders_can_allocate(allocator, entry, nodes[i], asker, NULL);
        taker.node = verdict == YES ? nodes[i] : taker.node;
        taker.throttled |= verdict == THROTTLE;
    }
    if (taker.node == ID_NONE && taker.throttled)
        allocator->hold = deciders_throttling_setting(allocator, entry);
    return taker;
}

static Taker desired_taker(Allocator *allocator, const ShardRouting *entry, AllocationMode asker)
{
    const NodeId *nodes = NULL;
    uint32_t count = desired_nodes(allocator->desired, entry->shard, &nodes);
    return find_taker(allocator, entry, nodes, count, asker);
}

static bool is_beyond_result(const Allocator *allocator, const ShardRouting *entry)
{
    if (!desired_knows(allocator->desired, entry->shard))
        return true;
    uint32_t assigned = 0;
    EACH_ENTRY (allocator, entry->shard, sibling)
        assigned += sibling->state == STARTED || sibling->state == INITIALIZING;
    return MAX(assigned, !entry->primary) >= ids_at(allocator->desired->layout.quotas, entry->shard);
}

static bool place(Allocator *allocator, ShardRouting *entry, G_GNUC_UNUSED void *context)
{
    if (is_beyond_result(allocator, entry))
        return false;
    Taker taker = desired_taker(allocator, entry, ASK_USUAL);
    if (taker.node == ID_NONE && entry->primary && !taker.throttled)
        taker =
            find_taker(allocator, entry, &g_array_index(allocator->nodes, NodeId, 0), allocator->nodes->len, ASK_USUAL);
    if (taker.node == ID_NONE)
        return false;
    routing_node_at(allocator, taker.node)->last_target = ++allocator->desired->clock;
    routing_initialize(allocator, entry_id(allocator, entry), taker.node,
                       unassigned_reason(allocator, entry, "a node of the desired balance"));
    return true;
}

/* Whether it has moved. */
static bool move_if_forced(Allocator *allocator, const ShardRouting *entry)
{
    if (deciders_can_remain(allocator, entry, NULL) != NO || !deciders_enable(allocator, entry))
        return false;
    NodeId node = desired_taker(allocator, entry, ASK_RECONCILER).node;
    if (node == ID_NONE && routing_node_at(allocator, entry->node)->shutdown == SHUTDOWN_REPLACE)
        node = desired_taker(allocator, entry, ASK_REPLACEMENT).node;
    if (node == ID_NONE)
        return false;
    g_autoptr(GString) why = g_string_new(NULL);
    deciders_can_remain(allocator, entry, why);
    routing_relocate(allocator, entry_id(allocator, entry), node, log_reason(allocator->cluster, "%s", why->str));
    return true;
}

static bool move_to_balance(Allocator *allocator, const ShardRouting *entry)
{
    Decision verdict = deciders_can_rebalance(allocator, entry, NULL);
    if (verdict == THROTTLE && deciders_can_rebalance_any(allocator) == THROTTLE)
        allocator->hold = ALLOCATION "cluster_concurrent_rebalance";
    NodeId node = verdict == YES ? desired_taker(allocator, entry, ASK_RECONCILER).node : ID_NONE;
    if (node != ID_NONE)
        routing_relocate(allocator, entry_id(allocator, entry), node,
                         "rebalance: the desired balance has the copy on that node");
    return node != ID_NONE;
}

typedef struct {
    NodeId node;
    int group;
    uint32_t place;
    EntryId entry;
} Stray;

static int compare_strays(const void *left, const void *right)
{
    const Stray *a = left;
    const Stray *b = right;
    int order = ORDER_OF(a->node, b->node);
    order = order ? order : ORDER_OF(a->group, b->group);
    return order ? order : ORDER_OF(a->place, b->place);
}

/* The started copies that are not on a desired node. */
static GArray *find_strays(const Allocator *allocator)
{
    GArray *found = ids_new();
    for (EntryId id = 0; id < allocator->entries->len; id++) {
        const ShardRouting *entry = entry_at(allocator, id);
        if (entry->state == STARTED && desired_knows(allocator->desired, entry->shard) &&
            !desired_includes(allocator->desired, entry->shard, entry->node))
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
        EntryId id = ids_at(found, i);
        const ShardRouting *entry = entry_at(allocator, id);
        if (entry->state != STARTED)
            continue;
        listing_sort_node(allocator, routing_node_at(allocator, entry->node));
        bool is_older = index_at(allocator, entry->index)->rolled_ns != SIM_NEVER;
        int group = !cluster_data(allocator->cluster, entry->index)->rolls_over ? 0 : is_older ? 1 : -1;
        Stray stray = { entry->node, forced ? group : -group, entry->place, id };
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
                (forced ? move_if_forced : move_to_balance)(allocator, entry_at(allocator, items[(*cursor)++].entry));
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
    for (NodeId node = 0; node < allocator->members->len; node++) {
        RoutingNode *member = routing_node_at(allocator, node);
        if (!member->present)
            member->last_target = member->last_source = 0;
    }
    unassigned_visit(allocator, place, NULL);
    g_autoptr(GArray) found = find_strays(allocator);
    visit_strays(allocator, found, true);
    if (deciders_can_rebalance_any(allocator) != NO)
        visit_strays(allocator, found, false);
}
