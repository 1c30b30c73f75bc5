/* Skips: in move_shards, asking every copy in every reroute whether it may stay. Only dirty ones are asked, in the
 * order in which the rule would have come to them, and mostly only up to the last that can be sent. If those share a
 * filter, only the nodes that pass it are sorted.
 *
 * Safe because: a copy that may stay may do so until something changes that a can_remain reads, and each decider's row
 * says what that is. If one does not, every copy is asked.
 *
 * Invalidated by: a change to the copy's shard, to its index's copies on its node, or to settings and attributes; and
 * by its node being over a limit.
 */
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/calm_nodes.h"
#include "models/elasticsearch/fast/lazy_sorter.h"
#include "sim/util/resort.h"

typedef struct {
    uint32_t pass;         /* primaries and replicas may have one each */
    uint64_t major, minor; /* the round and the node's turn, as in node_interleaved_shards */
    RoutingId copy;
    bool precedes_primary; /* in its node's list, as the phase began */
} Visit;

static void mark_shard_dirty(RoutingAllocation *allocation, ShardId shard)
{
    EACH_ROUTING (allocation, shard, copy)
        if (copy->state == STARTED)
            dirty_set_add(&allocation->caches->dirty_shards, routing_id(allocation, copy));
}

/* A forced primary, or a move that is called off, can take a node past a limit that binds the index's other copies. */
static void mark_neighbours_dirty(RoutingAllocation *allocation, const ShardRouting *copy)
{
    const IndexMetadata *index = index_at(allocation, copy->index);
    int limit = index->settings.shards_per_node;
    if (!(limit > 0 && index_counts(allocation, copy->index)->routed[copy->node] > limit) &&
        !(copy->primary && index->settings.primaries_per_node > 0))
        return;
    const GArray *routings = routing_node_at(allocation, copy->node)->routings;
    for (uint32_t i = 0; i < routings->len; i++)
        if (routing_at(allocation, ids_at(routings, i))->index == copy->index)
            dirty_set_add(&allocation->caches->dirty_shards, ids_at(routings, i));
}

void dirty_shards_copy_changed(RoutingAllocation *allocation, const ShardRouting *copy)
{
    calm_nodes_disturb(allocation->caches->calm_nodes, copy->node);
    restless_nodes_add_shard(allocation, copy->shard);
    mark_shard_dirty(allocation, copy->shard);
    if (copy->state != UNASSIGNED && copy->state != FREE_ROUTING)
        mark_neighbours_dirty(allocation, copy);
}

void dirty_shards_add_index(RoutingAllocation *allocation, DataId id)
{
    const IndexMetadata *index = index_at(allocation, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        mark_shard_dirty(allocation, shard);
}

/* The node that replaces another takes copies past its limits, which may drive its own off in the same phase. With
 * a decider that does not say what it reads, any move may. */
static bool may_be_overfilled(const RoutingAllocation *allocation, NodeId node)
{
    return (allocation->has_shutdowns && routing_node_at(allocation, node)->replaces != ID_NONE) ||
           deciders_ask_every_time(allocation);
}

bool dirty_shards_cover_node(const RoutingAllocation *allocation, NodeId node)
{
    return calm_nodes_is_over_limit(allocation->caches->calm_nodes, allocation, node) ||
           may_be_overfilled(allocation, node);
}

void dirty_shards_prune(RoutingAllocation *allocation)
{
    DirtySet dirty = allocation->caches->dirty_shards;
    for (uint32_t i = dirty.ids->len; i-- > 0;) {
        const ShardRouting *copy = routing_at(allocation, ids_at(dirty.ids, i));
        if (copy->state != STARTED ||
            (!may_be_overfilled(allocation, copy->node) && !move_shards_must_leave(allocation, copy)))
            dirty_set_remove_at(&dirty, i);
    }
}

bool dirty_shards_find(RoutingAllocation *allocation)
{
    const GArray *nodes = restless_nodes_over_limit(allocation);
    for (uint32_t i = 0; i < nodes->len; i++) {
        const GArray *routings = routing_node_at(allocation, ids_at(nodes, i))->routings;
        for (uint32_t k = 0; k < routings->len; k++)
            dirty_set_add(&allocation->caches->dirty_shards, ids_at(routings, k));
    }
    dirty_shards_prune(allocation);
    return allocation->caches->dirty_shards.ids->len > 0;
}

static Visit visit_for(RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (!routing_node_at(allocation, copy->node)->routings_in_order)
        listing_keys_sort_node(allocation, copy->node);
    int strategy = move_shards_strategy(allocation);
    uint64_t turn = move_shards_node_turn(allocation, copy->node);
    uint32_t primaries = strategy == MOVE_ANY_FIRST ? 0 : move_shards_listed_primaries(allocation, copy->node);
    uint32_t round = copy->position - (copy->primary ? 0 : primaries);
    Visit visit = { 0, round, turn, routing_id(allocation, copy), copy->position + 1 < primaries };
    if (strategy == MOVE_PRIMARIES_FIRST)
        visit = (Visit){ !copy->primary, (uint64_t)round << 32 | (copy->primary ? 0 : primaries), turn, visit.copy,
                         visit.precedes_primary };
    else if (strategy == MOVE_REPLICAS_FIRST && copy->primary)
        visit = (Visit){ 1, turn, round, visit.copy, visit.precedes_primary };
    return visit;
}

static inline int compare_visits(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const Visit *a = left;
    const Visit *b = right;
    int order = ORDER_OF(a->pass, b->pass);
    order = order ? order : ORDER_OF(a->major, b->major);
    order = order ? order : ORDER_OF(a->minor, b->minor);
    return order ? order : ORDER_OF(a->copy, b->copy);
}

static bool some_primary_is_throttled(const RoutingAllocation *allocation)
{
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        if (move_shards_listed_primaries(allocation, ids_at(allocation->nodes, i)) > 0 &&
            !deciders_node_can_send(allocation, ids_at(allocation->nodes, i)))
            return true;
    }
    return false;
}

/* A node without a free slot could only note the hold, so it is not asked once that is noted. */
static NodeId first_taker(RoutingAllocation *allocation, const ShardRouting *copy)
{
    const char *setting = deciders_throttling_setting(allocation, copy);
    for (uint32_t i = 0; i < allocation->caches->sorter->front; i++) {
        NodeId node = lazy_sorter_node(allocation, i);
        if (node == copy->node || !filter_admits(allocation, copy->index, node) ||
            (allocation->hold == setting && !deciders_has_incoming_slot(allocation, copy, node)))
            continue;
        Decision decision = deciders_can_allocate(allocation, copy, node, ASK_USUAL, NULL);
        if (decision == YES)
            return node;
        if (decision == THROTTLE)
            allocation->hold = setting;
    }
    return ID_NONE;
}

static void move_away(RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (move_shards_can_send(allocation, copy)) {
        const LazySorter *sorter = allocation->caches->sorter;
        lazy_sorter_sort(allocation, copy->index, sorter->front);
        /* Ties that are left open must not involve the source, whose weight is about to change. */
        if (!sorter->gathered || sorter->admits[copy->node])
            lazy_sorter_catch_up(allocation);
        move_shards_to_lightest(allocation, copy, first_taker);
    } else if (!allocation->profile->is_opensearch) {
        lazy_sorter_postpone(allocation, copy->index);
    }
}

/* Leaves the dirty copies in the same order, most of which holds for the next reroute. */
static GArray *list_visits(RoutingAllocation *allocation)
{
    GArray *dirty = allocation->caches->dirty_shards.ids;
    GArray *visits = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Visit)), dirty->len);
    for (uint32_t i = 0; i < dirty->len; i++)
        g_array_index(visits, Visit, i) = visit_for(allocation, routing_at(allocation, ids_at(dirty, i)));
    resort(visits, sizeof(Visit), compare_visits, NULL);
    for (uint32_t i = 0; i < dirty->len; i++)
        g_array_index(dirty, RoutingId, i) = g_array_index(visits, Visit, i).copy;
    return visits;
}

/* Whether the copies after the last that can be sent leave only their hold behind, which is the same for all. No slot
 * comes free within a reroute, and only rebalancing would read the order that they give the nodes. */
static bool stragglers_only_hold(const RoutingAllocation *allocation)
{
    return !allocation->profile->is_opensearch && move_shards_strategy(allocation) == MOVE_ANY_FIRST &&
           (allocation->placing || deciders_can_rebalance_any(allocation) != YES);
}

/* Where that stretch of the dirty copies ends without those at its end that cannot be sent. */
static uint32_t up_to_last_sender(const RoutingAllocation *allocation, uint32_t first, uint32_t end)
{
    const GArray *dirty = allocation->caches->dirty_shards.ids;
    while (end > first && !deciders_has_outgoing_slot(allocation, routing_at(allocation, ids_at(dirty, end - 1))))
        end--;
    return end;
}

/* Of those dirty copies, none of which can be sent. */
static void note_hold(RoutingAllocation *allocation, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(allocation->caches->dirty_shards.ids, i));
        if (move_shards_must_leave(allocation, copy)) {
            allocation->hold = deciders_throttling_setting(allocation, copy);
            return;
        }
    }
}

/* The filter, as in filter_index_nodes, that a stretch of the dirty copies shares; or NULL. */
static const bool *common_filter(const RoutingAllocation *allocation, uint32_t first, uint32_t end)
{
    const GArray *dirty = allocation->caches->dirty_shards.ids;
    const bool *admits = filter_index_nodes(allocation, routing_at(allocation, ids_at(dirty, first))->index);
    for (uint32_t i = first + 1; i < end; i++)
        if (filter_index_nodes(allocation, routing_at(allocation, ids_at(dirty, i))->index) != admits)
            return NULL;
    return admits;
}

/* The first `count` dirty copies are in the order of their visits, of which those before `next` have been made. */
static void move_up_to_last_sender(RoutingAllocation *allocation, uint32_t next, uint32_t count)
{
    const GArray *dirty = allocation->caches->dirty_shards.ids;
    uint32_t end = up_to_last_sender(allocation, next, count);
    /* A node that replaces another is looked for among all. */
    const bool *admits = allocation->has_shutdowns || end == next ? NULL : common_filter(allocation, next, end);
    if (admits)
        lazy_sorter_narrow(allocation, admits);
    uint64_t decisions = allocation->decisions;
    for (; next < end; next++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(dirty, next));
        if (move_shards_must_leave(allocation, copy))
            move_away(allocation, copy);
        if (allocation->decisions == decisions)
            continue;
        if (balancer_ends_early(allocation, decisions))
            return;
        decisions = allocation->decisions;
        end = up_to_last_sender(allocation, next + 1, end);
    }
    note_hold(allocation, next, count);
}

void dirty_shards_move(RoutingAllocation *allocation)
{
    uint32_t count = allocation->caches->dirty_shards.ids->len;
    if (stragglers_only_hold(allocation) && up_to_last_sender(allocation, 0, count) == 0) {
        note_hold(allocation, 0, count);
        return;
    }
    g_autoptr(GArray) visits = list_visits(allocation);
    bool primaries_first = move_shards_strategy(allocation) == MOVE_PRIMARIES_FIRST;
    bool replicas_wait = primaries_first && visits->len > 0 && some_primary_is_throttled(allocation);
    uint64_t decisions = allocation->decisions;
    for (uint32_t i = 0; i < visits->len && !balancer_ends_early(allocation, decisions); i++) {
        if (stragglers_only_hold(allocation)) {
            move_up_to_last_sender(allocation, i, count);
            return;
        }
        Visit visit = g_array_index(visits, Visit, i);
        const ShardRouting *copy = routing_at(allocation, visit.copy);
        NodeId node = copy->node;
        if (replicas_wait && !copy->primary)
            break;
        if (move_shards_must_leave(allocation, copy))
            move_away(allocation, copy);
        /* The node's next primary, misplaced or not, finds it throttled. */
        if (primaries_first && visit.precedes_primary && !deciders_node_can_send(allocation, node))
            replicas_wait = true;
    }
}
