#include "models/elasticsearch/remote/remote_balancer.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/routing.h"

static GArray *warm_nodes(const RoutingAllocation *allocation)
{
    GArray *nodes = ids_new();
    for (uint32_t i = 0; i < allocation->nodes->len; i++)
        if (routing_node_at(allocation, ids_at(allocation->nodes, i))->kind.warm)
            ids_add(nodes, ids_at(allocation->nodes, i));
    return nodes;
}

/* The first node of the queue that says YES, or ID_NONE. Each that is asked goes to the back. */
static NodeId next_taker(RoutingAllocation *allocation, GArray *queue, const ShardRouting *copy, int32_t most_primaries)
{
    for (uint32_t left = queue->len; left > 0; left--) {
        NodeId node = ids_at(queue, 0);
        g_array_remove_index(queue, 0);
        ids_add(queue, node);
        if (routing_node_at(allocation, node)->remote_primaries >= most_primaries)
            continue;
        Decision decision = deciders_can_allocate(allocation, copy, node, ASK_USUAL, NULL);
        if (decision == YES)
            return node;
        if (decision == THROTTLE)
            allocation->hold = deciders_throttling_setting(allocation, copy);
    }
    return ID_NONE;
}

static void allocate_unassigned(RoutingAllocation *allocation, const GArray *nodes)
{
    g_autoptr(GArray) queue = NULL;
    const GArray *unassigned = listing_unassigned(allocation);
    for (int primaries = 1; primaries >= 0; primaries--) {
        for (uint32_t i = 0; i < unassigned->len; i++) {
            const ShardRouting *copy = routing_at(allocation, ids_at(unassigned, i));
            if (!copy->remote_pool || copy->primary != primaries || copy->held_back)
                continue;
            if (!queue) {
                queue = g_array_copy((GArray *)nodes);
                random_shuffle(allocation->random, queue->data, queue->len, sizeof(NodeId));
            }
            NodeId node = next_taker(allocation, queue, copy, INT32_MAX);
            if (node != ID_NONE)
                routing_initialize(allocation, ids_at(unassigned, i), node,
                                   unassigned_reason(allocation, copy, "the next warm node that the deciders allow"));
        }
    }
}

/* The node's started copies of the pool, as a list that moves leave as it is. */
static GArray *movable_copies(RoutingAllocation *allocation, NodeId node)
{
    GArray *copies = ids_new();
    listing_sort_node(allocation, node);
    const GArray *routings = routing_node_at(allocation, node)->routings;
    for (uint32_t i = 0; i < routings->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(routings, i));
        if (copy->remote_pool && copy->state == STARTED && !index_at(allocation, copy->index)->frozen)
            ids_add(copies, ids_at(routings, i));
    }
    return copies;
}

static void move_shards(RoutingAllocation *allocation, NodeId source, GArray *queue)
{
    g_autoptr(GArray) copies = movable_copies(allocation, source);
    g_autoptr(GString) why = g_string_new(NULL);
    for (uint32_t i = 0; i < copies->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(copies, i));
        NodeId node = deciders_can_remain(allocation, copy, NULL) == NO ? next_taker(allocation, queue, copy, INT32_MAX)
                                                                        : ID_NONE;
        if (node == ID_NONE)
            continue;
        deciders_can_remain(allocation, copy, g_string_truncate(why, 0));
        routing_relocate(allocation, ids_at(copies, i), node, log_reason(allocation->cluster, "%s", why->str));
    }
}

static void relieve(RoutingAllocation *allocation, NodeId source, GArray *queue, int32_t mean)
{
    g_autoptr(GArray) copies = movable_copies(allocation, source);
    for (uint32_t i = 0; i < copies->len && routing_node_at(allocation, source)->remote_primaries > mean; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(copies, i));
        NodeId node = copy->primary && deciders_can_rebalance(allocation, copy, NULL) == YES
                          ? next_taker(allocation, queue, copy, mean)
                          : ID_NONE;
        if (node != ID_NONE)
            routing_relocate(allocation, ids_at(copies, i), node,
                             "rebalance: the warm node has more primaries than the mean");
    }
}

static void balance(RoutingAllocation *allocation, const GArray *nodes, GArray *queue)
{
    int32_t primaries = 0;
    for (uint32_t i = 0; i < nodes->len; i++)
        primaries += routing_node_at(allocation, ids_at(nodes, i))->remote_primaries;
    int32_t mean = (primaries + (int32_t)nodes->len - 1) / (int32_t)nodes->len;
    for (uint32_t i = 0; i < nodes->len; i++)
        if (routing_node_at(allocation, ids_at(nodes, i))->remote_primaries > mean)
            relieve(allocation, ids_at(nodes, i), queue, mean);
}

void remote_balancer_allocate(RoutingAllocation *allocation)
{
    if (!allocation->has_warm_nodes)
        return;
    g_autoptr(GArray) nodes = warm_nodes(allocation);
    g_autoptr(GArray) queue = g_array_copy(nodes);
    if (nodes->len == 0)
        return;
    allocate_unassigned(allocation, nodes);
    for (uint32_t i = 0; i < allocation->nodes->len; i++)
        if (routing_node_at(allocation, ids_at(allocation->nodes, i))->remote_copies > 0)
            move_shards(allocation, ids_at(allocation->nodes, i), queue);
    if (!allocation->placing)
        balance(allocation, nodes, queue);
}
