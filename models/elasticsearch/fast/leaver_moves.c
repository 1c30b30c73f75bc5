/* Skips: in move_shards, the visits of the copies that leavers.h leaves out, and all visits if no copy can be sent. The
 * sorts of the nodes are postponed. Once rebalancing cannot follow they are only noted, in sort_history.h.
 * Safe because: a copy that cannot be sent leaves only a sort behind, and its hold, which is the same for all of them.
 * No slot comes free within a reroute, and only rebalancing would read the order that the sorts leave.
 * Invalidated by: nothing, as nothing is kept.
 */
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/lazy_sorter.h"
#include "models/elasticsearch/fast/leavers.h"
#include "models/elasticsearch/fast/takers.h"
#include "models/elasticsearch/fast/weights/scales.h"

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
static NodeId first_taker_in_order(RoutingAllocation *allocation, const ShardRouting *copy)
{
    const char *setting = deciders_throttling_setting(allocation, copy);
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = allocation->model->order[i];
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

typedef struct {
    RoutingAllocation *allocation;
    bool goes_by_history;
    bool hold_is_noted; /* of the copies that cannot be sent */
} Phase;

/* No sort is postponed. A node that replaces another is looked for in the model's order. */
static void choose_way(Phase *phase)
{
    RoutingAllocation *allocation = phase->allocation;
    if (phase->goes_by_history || allocation->has_shutdowns || rebalancing_may_follow(allocation) ||
        !scales_go_by_terms(allocation))
        return;
    takers_start(allocation->caches->takers, allocation);
    phase->goes_by_history = true;
}

static inline bool can_be_sent(const RoutingAllocation *allocation, const Leaver *leaver)
{
    return leaver->sender == ID_NONE || deciders_node_can_send(allocation, leaver->sender);
}

static inline bool must_leave(const RoutingAllocation *allocation, const Leaver *leaver)
{
    return leaver->is_filtered_out || move_shards_must_leave(allocation, routing_at(allocation, leaver->copy));
}

static void send(Phase *phase, RoutingId id)
{
    RoutingAllocation *allocation = phase->allocation;
    if (phase->goes_by_history) {
        move_shards_to_lightest(allocation, routing_at(allocation, id), takers_find);
        if (routing_at(allocation, id)->state == RELOCATING)
            takers_note_move(allocation->caches->takers, allocation, routing_at(allocation, id));
    } else {
        lazy_sorter_catch_up(allocation);
        move_shards_to_lightest(allocation, routing_at(allocation, id), first_taker_in_order);
    }
    phase->hold_is_noted = false;
    choose_way(phase);
}

static inline void visit(Phase *phase, const Leaver *leaver)
{
    RoutingAllocation *allocation = phase->allocation;
    bool is_sent = can_be_sent(allocation, leaver);
    if (is_sent || !allocation->profile->is_opensearch) {
        if (phase->goes_by_history)
            sort_history_note_sort(allocation->caches->takers->history, leaver->index);
        else
            lazy_sorter_postpone(allocation, leaver->index);
    }
    if (is_sent)
        send(phase, leaver->copy);
    else if (!phase->hold_is_noted)
        phase->hold_is_noted = !move_shards_can_send(allocation, routing_at(allocation, leaver->copy));
}

/* Notes the hold if so. */
static bool all_must_wait(RoutingAllocation *allocation, const Leaver *leavers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (can_be_sent(allocation, &leavers[i]))
            return false;
    for (uint32_t i = 0; i < count; i++) {
        if (must_leave(allocation, &leavers[i])) {
            allocation->hold = deciders_throttling_setting(allocation, routing_at(allocation, leavers[i].copy));
            break;
        }
    }
    return true;
}

void leaver_moves_make(RoutingAllocation *allocation)
{
    uint32_t count = allocation->caches->leavers->len;
    const Leaver *leavers = (const Leaver *)(void *)allocation->caches->leavers->data;
    bool primaries_first = move_shards_strategy(allocation) == MOVE_PRIMARIES_FIRST;
    if (count == 0 ||
        (!primaries_first && !rebalancing_may_follow(allocation) && all_must_wait(allocation, leavers, count)))
        return;
    leavers_sort(allocation);
    Phase phase = { .allocation = allocation };
    choose_way(&phase);
    bool replicas_wait = primaries_first && some_primary_is_throttled(allocation);
    uint64_t decisions = allocation->decisions;
    for (const Leaver *leaver = leavers; leaver < leavers + count; leaver++) {
        if (balancer_ends_early(allocation, decisions) || (replicas_wait && leaver->in_second_pass))
            return;
        if (must_leave(allocation, leaver))
            visit(&phase, leaver);
        /* The node's next primary, misplaced or not, finds it throttled. */
        if (primaries_first && leaver->precedes_primary && !deciders_node_can_send(allocation, leaver->node))
            replicas_wait = true;
    }
}
