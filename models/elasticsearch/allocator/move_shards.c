/* The second phase of balancer.h: copies that may not stay where they are move, taken from the nodes in turn.
 *
 * Upstream asks every copy in every reroute. Here only suspects and the copies of pressed nodes are asked, in the order
 * in which upstream would have come to them.
 */
#include "models/cluster/probes/recorder.h"
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/fast/sorter.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/routing.h"
#include "models/elasticsearch/routing/shard_routing.h"

typedef struct {
    uint32_t pass;         /* primaries and replicas may have one each */
    uint64_t major, minor; /* the round and the node's turn */
    RoutingId copy;
    bool precedes_primary; /* in its node's list, as the phase began */
} Visit;

int balancer_movement_strategy(const Allocator *allocator)
{
    const ClusterSettings *settings = &allocator->settings;
    return settings->movement_strategy == MOVE_ANY_FIRST && settings->move_primaries_first
               ? MOVE_PRIMARIES_FIRST
               : settings->movement_strategy;
}

uint64_t balancer_node_turn(const Allocator *allocator, NodeId node)
{
    uint64_t hash = routing_node_at(allocator, node)->hash;
    bool reshuffles = allocator->profile->is_opensearch && balancer_movement_strategy(allocator) == MOVE_ANY_FIRST;
    return reshuffles && !allocator->profile->unshuffled ? random_hash(hash, "turn", allocator->decisions) : hash;
}

/* OpenSearch lists them first. */
static uint32_t listed_primaries(const Allocator *allocator, const RoutingNode *routing_node)
{
    uint32_t count = (uint32_t)routing_node->primaries;
    for (uint32_t i = 0; i < routing_node->busy->len; i++) {
        const ShardRouting *copy = routing_at(allocator, ids_at(routing_node->busy, i));
        count += copy->primary && copy->state == RELOCATING;
    }
    return count;
}

static Visit visit_for(Allocator *allocator, const ShardRouting *copy)
{
    RoutingNode *routing_node = routing_node_at(allocator, copy->node);
    listing_sort_node(allocator, routing_node);
    int strategy = balancer_movement_strategy(allocator);
    uint64_t turn = balancer_node_turn(allocator, copy->node);
    uint32_t primaries = strategy == MOVE_ANY_FIRST ? 0 : listed_primaries(allocator, routing_node);
    uint32_t round = copy->position - (copy->primary ? 0 : primaries);
    Visit visit = { 0, round, turn, routing_id(allocator, copy), copy->position + 1 < primaries };
    if (strategy == MOVE_PRIMARIES_FIRST)
        visit.pass = !copy->primary;
    else if (strategy == MOVE_REPLICAS_FIRST && copy->primary)
        visit = (Visit){ 1, turn, round, visit.copy, visit.precedes_primary };
    return visit;
}

static int compare_visits(const void *left, const void *right)
{
    const Visit *a = left;
    const Visit *b = right;
    int order = ORDER_OF(a->pass, b->pass);
    order = order ? order : ORDER_OF(a->major, b->major);
    order = order ? order : ORDER_OF(a->minor, b->minor);
    return order ? order : ORDER_OF(a->copy, b->copy);
}

static bool must_leave(const Allocator *allocator, const ShardRouting *copy)
{
    return copy->state == STARTED && deciders_can_remain(allocator, copy, NULL) == NO;
}

/* The node that replaces another takes copies past its limits, which may drive its own off in the same phase. With
 * a decider that does not say what it reads, any move may. */
static bool may_be_overfilled(const Allocator *allocator, NodeId node)
{
    return (allocator->has_shutdowns && routing_node_at(allocator, node)->replaces != ID_NONE) ||
           deciders_ask_every_time(allocator);
}

void balancer_clear_dirty_shards(Allocator *allocator)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < allocator->dirty_shards->len; i++) {
        ShardRouting *copy = routing_at(allocator, ids_at(allocator->dirty_shards, i));
        copy->dirty =
            (copy->state == STARTED && may_be_overfilled(allocator, copy->node)) || must_leave(allocator, copy);
        if (copy->dirty)
            g_array_index(allocator->dirty_shards, RoutingId, kept++) = routing_id(allocator, copy);
    }
    g_array_set_size(allocator->dirty_shards, kept);
}

bool balancer_node_is_dirty(const Allocator *allocator, NodeId node)
{
    return deciders_node_is_over_limit(allocator, node) || may_be_overfilled(allocator, node);
}

bool balancer_find_misplaced(Allocator *allocator)
{
    const GArray *nodes = nodes_to_look_at(allocator);
    for (uint32_t i = 0; i < nodes->len; i++) {
        if (!balancer_node_is_dirty(allocator, ids_at(nodes, i)))
            continue;
        const GArray *routings = routing_node_at(allocator, ids_at(nodes, i))->routings;
        for (uint32_t k = 0; k < routings->len; k++)
            shard_routing_mark_dirty(allocator, routing_at(allocator, ids_at(routings, k)));
    }
    balancer_clear_dirty_shards(allocator);
    return allocator->dirty_shards->len > 0;
}

static GArray *plan_visits(Allocator *allocator)
{
    GArray *visits = g_array_new(FALSE, FALSE, sizeof(Visit));
    for (uint32_t i = 0; i < allocator->dirty_shards->len; i++) {
        Visit visit = visit_for(allocator, routing_at(allocator, ids_at(allocator->dirty_shards, i)));
        g_array_append_val(visits, visit);
    }
    g_array_sort(visits, compare_visits);
    return visits;
}

static NodeId lightest_taker(Allocator *allocator, const ShardRouting *copy, AllocationMode mode)
{
    for (uint32_t i = 0; i < allocator->nodes->len; i++) {
        NodeId node = allocator->balancer->sorter->order[i];
        Decision decision = node == copy->node ? NO : deciders_can_allocate(allocator, copy, node, mode, NULL);
        if (decision == YES)
            return node;
        if (decision == THROTTLE)
            allocator->hold = deciders_throttling_setting(allocator, copy);
    }
    return ID_NONE;
}

static void move_away(Allocator *allocator, const ShardRouting *copy)
{
    if (!deciders_has_outgoing_slot(allocator, copy)) {
        allocator->hold = deciders_throttling_setting(allocator, copy);
        /* OpenSearch passes over such a copy before it weighs the nodes. */
        if (!allocator->profile->is_opensearch)
            sorter_postpone(allocator, copy->index);
        return;
    }
    sorter_sort(allocator, copy->index, allocator->nodes->len);
    sorter_catch_up(allocator);
    if (index_at(allocator, copy->index)->frozen)
        return;
    NodeId target = lightest_taker(allocator, copy, ASK_USUAL);
    if (target == ID_NONE && routing_node_at(allocator, copy->node)->shutdown == SHUTDOWN_REPLACE)
        target = lightest_taker(allocator, copy, ASK_REPLACEMENT);
    if (target == ID_NONE)
        return;
    g_autoptr(GString) why =
        recorder_wants_reasons(allocator->cluster) && !allocator->is_scratch ? g_string_new(NULL) : NULL;
    deciders_can_remain(allocator, copy, why);
    routing_relocate(allocator, routing_id(allocator, copy), target,
                     recorder_reason(allocator->cluster, "%s", why ? why->str : ""));
}

static bool some_primary_is_throttled(const Allocator *allocator)
{
    for (uint32_t i = 0; i < allocator->nodes->len; i++) {
        const RoutingNode *routing_node = routing_node_at(allocator, ids_at(allocator->nodes, i));
        if (listed_primaries(allocator, routing_node) > 0 &&
            !deciders_node_can_send(allocator, ids_at(allocator->nodes, i)))
            return true;
    }
    return false;
}

void balancer_move_shards(Allocator *allocator)
{
    g_autoptr(GArray) visits = plan_visits(allocator);
    bool primaries_first = balancer_movement_strategy(allocator) == MOVE_PRIMARIES_FIRST;
    bool replicas_wait = primaries_first && visits->len > 0 && some_primary_is_throttled(allocator);
    for (uint32_t i = 0; i < visits->len; i++) {
        Visit visit = g_array_index(visits, Visit, i);
        const ShardRouting *copy = routing_at(allocator, visit.copy);
        NodeId node = copy->node;
        if (replicas_wait && !copy->primary)
            break;
        if (must_leave(allocator, copy))
            move_away(allocator, copy);
        /* The node's next primary, misplaced or not, finds it throttled. */
        if (primaries_first && visit.precedes_primary && !deciders_node_can_send(allocator, node))
            replicas_wait = true;
    }
}
