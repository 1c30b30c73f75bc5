/* The second phase of balancer.h: copies that may not stay where they are move, taken from the nodes in turn. */
#include "models/cluster/actions.h"
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/routing.h"

typedef enum { ALL_COPIES, PRIMARIES, REPLICAS } Role;

int move_shards_strategy(const RoutingAllocation *allocation)
{
    const ClusterSettings *settings = &allocation->settings;
    return settings->movement_strategy == MOVE_ANY_FIRST && settings->move_primaries_first
               ? MOVE_PRIMARIES_FIRST
               : settings->movement_strategy;
}

uint64_t move_shards_node_turn(const RoutingAllocation *allocation, NodeId node)
{
    uint64_t hash = routing_node_at(allocation, node)->hash;
    bool reshuffles = allocation->profile->is_opensearch && move_shards_strategy(allocation) == MOVE_ANY_FIRST;
    return reshuffles && !allocation->extension.unshuffled ? random_hash(hash, "turn", allocation->decisions) : hash;
}

static int compare_turns(const void *left, const void *right, void *allocation)
{
    return ORDER_OF(move_shards_node_turn(allocation, *(const NodeId *)left),
                    move_shards_node_turn(allocation, *(const NodeId *)right));
}

uint32_t move_shards_listed_primaries(const RoutingAllocation *allocation, NodeId node)
{
    const RoutingNode *routing_node = routing_node_at(allocation, node);
    uint32_t count = (uint32_t)routing_node->primaries;
    for (uint32_t i = 0; i < routing_node->busy->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(routing_node->busy, i));
        count += copy->primary && copy->state == RELOCATING;
    }
    return count;
}

static int compare_primaries(const void *left, const void *right, void *allocation)
{
    return ORDER_OF(move_shards_listed_primaries(allocation, *(const NodeId *)left),
                    move_shards_listed_primaries(allocation, *(const NodeId *)right));
}

/* Appends one copy of each node, then the next of each, and so on. */
static void interleave(const RoutingAllocation *allocation, const NodeId *nodes, uint32_t count, Role role,
                       GArray *visits)
{
    g_autofree uint32_t *next = g_new0(uint32_t, count);
    for (uint32_t before = ID_NONE; before != visits->len;) {
        before = visits->len;
        for (uint32_t i = 0; i < count; i++) {
            const GArray *routings = routing_node_at(allocation, nodes[i])->routings;
            while (next[i] < routings->len) {
                RoutingId id = ids_at(routings, next[i]++);
                if (role == ALL_COPIES || routing_at(allocation, id)->primary == (role == PRIMARIES)) {
                    ids_add(visits, id);
                    break;
                }
            }
        }
    }
}

/* nodeInterleavedShardIterator */
static GArray *node_interleaved_shards(RoutingAllocation *allocation)
{
    g_autoptr(GArray) turns = g_array_copy(allocation->nodes);
    g_array_sort_with_data(turns, compare_turns, allocation);
    const NodeId *nodes = &g_array_index(turns, NodeId, 0);
    for (uint32_t i = 0; i < turns->len; i++)
        listing_sort_node(allocation, nodes[i]);
    GArray *visits = ids_new();
    int strategy = move_shards_strategy(allocation);
    if (strategy == MOVE_PRIMARIES_FIRST) {
        interleave(allocation, nodes, turns->len, PRIMARIES, visits);
        /* The nodes queue up for their replicas as they run out of primaries. */
        g_array_sort_with_data(turns, compare_primaries, allocation); /* stable */
    }
    interleave(allocation, nodes, turns->len, strategy == MOVE_ANY_FIRST ? ALL_COPIES : REPLICAS, visits);
    for (uint32_t i = 0; strategy == MOVE_REPLICAS_FIRST && i < turns->len; i++)
        interleave(allocation, &nodes[i], 1, PRIMARIES, visits);
    return visits;
}

bool move_shards_must_leave(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return copy->state == STARTED && !copy->remote_pool && deciders_can_remain(allocation, copy, NULL) == NO;
}

bool move_shards_can_send(RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (deciders_has_outgoing_slot(allocation, copy))
        return true;
    allocation->hold = deciders_throttling_setting(allocation, copy);
    return false;
}

static NodeId decide_move(RoutingAllocation *allocation, const ShardRouting *copy, AllocationMode mode)
{
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = allocation->model->order[i];
        Decision decision = node == copy->node ? NO : deciders_can_allocate(allocation, copy, node, mode, NULL);
        if (decision == YES)
            return node;
        if (decision == THROTTLE)
            allocation->hold = deciders_throttling_setting(allocation, copy);
    }
    return ID_NONE;
}

static NodeId decide_usual_move(RoutingAllocation *allocation, const ShardRouting *copy)
{
    return decide_move(allocation, copy, ASK_USUAL);
}

void move_shards_to_lightest(RoutingAllocation *allocation, const ShardRouting *copy, DecideMove *decide)
{
    if (index_at(allocation, copy->index)->frozen)
        return;
    NodeId target = decide(allocation, copy);
    if (target == ID_NONE && routing_node_at(allocation, copy->node)->shutdown == SHUTDOWN_REPLACE)
        target = decide_move(allocation, copy, ASK_REPLACEMENT);
    if (target == ID_NONE)
        return;
    g_autoptr(GString) why =
        log_wants_reasons(allocation->cluster) && !allocation->is_scratch ? g_string_new(NULL) : NULL;
    deciders_can_remain(allocation, copy, why);
    routing_relocate(allocation, routing_id(allocation, copy), target,
                     log_reason(allocation->cluster, "%s", why ? why->str : ""));
}

void move_shards(RoutingAllocation *allocation)
{
    g_autoptr(GArray) visits = node_interleaved_shards(allocation);
    bool primaries_throttled = false;
    uint64_t decisions = allocation->decisions;
    for (uint32_t i = 0; i < visits->len && !balancer_ends_early(allocation, decisions); i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(visits, i));
        if (primaries_throttled && !copy->primary && move_shards_strategy(allocation) == MOVE_PRIMARIES_FIRST)
            return;
        primaries_throttled |= copy->primary && !deciders_node_can_send(allocation, copy->node);
        if (!move_shards_must_leave(allocation, copy))
            continue;
        bool can_send = move_shards_can_send(allocation, copy);
        /* OpenSearch passes over a copy that cannot be sent before it weighs the nodes. */
        if (can_send || !allocation->profile->is_opensearch)
            node_sorter_reset(allocation, copy->index, allocation->nodes->len);
        if (can_send)
            move_shards_to_lightest(allocation, copy, decide_usual_move);
    }
}
