#include "models/elasticsearch/fast/takers.h"

#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/weights/scales.h"
#include "models/elasticsearch/fast/weights/weight_sort.h"

/* The traits after those of the zones. The second holds for one copy. */
enum { LACKS_SLOT = 1 << MOST_ZONES, REFUSES = 2 << MOST_ZONES };
/* The lists are filled up to whole blocks, with nodes that refuse. */
enum { BLOCK = 32 };

Takers *takers_new(uint32_t node_room)
{
    size_t room = (size_t)node_room + BLOCK;
    uint32_t *lists = g_new0(uint32_t, 5 * room);
    Takers *takers = g_new(Takers, 1);
    *takers = (Takers){ .history = sort_history_new(node_room),
                        .nodes = lists,
                        .keys = lists + room,
                        .traits = lists + 2 * room,
                        .positions = lists + 3 * room,
                        .tied = lists + 4 * room };
    return takers;
}

void takers_free(Takers *takers)
{
    sort_history_free(takers->history);
    g_free(takers->nodes);
    g_free(takers);
}

void takers_start(Takers *takers, const RoutingAllocation *allocation)
{
    sort_history_start(takers->history, allocation);
    takers->are_listed = takers->some_refuse = false;
}

static inline void weigh(const Takers *takers, const WeightFunction *function, NodeId node, int32_t copies)
{
    if (takers->positions[node] != ID_NONE)
        takers->keys[takers->positions[node]] = weight_as_key(weight_holding(function, node, copies, 0));
}

static void list_nodes(Takers *takers, const RoutingAllocation *allocation, const ShardRouting *copy,
                       const WeightFunction *function)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = takers->nodes[count] = allocation->model->order[i];
        takers->positions[node] = ID_NONE;
        count += filter_admits(allocation, copy->index, node);
    }
    const uint32_t *zones = zones_of_sole_attribute(allocation);
    for (uint32_t zone = 0; zone < MOST_ZONES; zone++)
        takers->in_zone[zone] = ID_NONE;
    for (uint32_t i = 0; i < count; i++) {
        NodeId node = takers->nodes[i];
        takers->positions[node] = i;
        takers->in_zone[zone_number(zones, node)] = node;
        takers->traits[i] =
            1U << zone_number(zones, node) | (deciders_has_incoming_slot(allocation, copy, node) ? 0 : LACKS_SLOT);
        weigh(takers, function, node, 0);
    }
    for (uint32_t i = count; i < count + BLOCK; i++)
        takers->traits[i] = REFUSES;
    takers->count = count;
    takers->are_listed = true;
    takers->admits = filter_index_nodes(allocation, copy->index);
    takers->index_mean = function->index_mean;
}

WIDEST_VECTORS static uint32_t lowest_key(const uint32_t *keys, const uint32_t *traits, size_t count, uint32_t barred)
{
    uint32_t lowest = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        lowest = MIN(keys[i] | -(uint32_t)((traits[i] & barred) != 0), lowest);
    return lowest;
}

/* One bit for each of a block of nodes. */
WIDEST_VECTORS static uint32_t find_key(const uint32_t *keys, const uint32_t *traits, uint32_t key, uint32_t barred)
{
    uint32_t bits = 0;
    for (uint32_t i = 0; i < BLOCK; i++)
        bits |= (uint32_t)(((keys[i] ^ key) | (traits[i] & barred)) == 0) << i;
    return bits;
}

/* Of the nodes that have none of the `barred` traits; or ID_NONE. */
static NodeId first_node(const Takers *takers, const RoutingAllocation *allocation, uint32_t barred)
{
    uint32_t lowest = lowest_key(takers->keys, takers->traits, takers->count, barred);
    uint32_t count = 0;
    for (uint32_t first = 0; first < takers->count; first += BLOCK)
        for (uint32_t bits = find_key(takers->keys + first, takers->traits + first, lowest, barred); bits != 0;
             bits &= bits - 1)
            takers->tied[count++] = takers->nodes[first + (uint32_t)__builtin_ctz(bits)];
    return count == 0 ? ID_NONE : sort_history_first_of(takers->history, allocation, takers->tied, count);
}

/* Of the nodes without the `barred` traits, marks those that say worse than `at_worst` and could come first. */
static void mark_refusals(const Takers *takers, const RoutingAllocation *allocation, const ShardRouting *copy,
                          uint32_t barred, Decision at_worst)
{
    uint32_t lowest = UINT32_MAX;
    for (uint32_t i = 0; i < takers->count; i++) {
        if (takers->keys[i] > lowest || takers->traits[i] & barred)
            continue;
        if (deciders_can_allocate(allocation, copy, takers->nodes[i], ASK_USUAL, NULL) > at_worst)
            takers->traits[i] |= REFUSES;
        else
            lowest = takers->keys[i];
    }
}

/* A THROTTLE can only note the hold, so it counts as a refusal once that is noted. */
static NodeId first_yes(Takers *takers, RoutingAllocation *allocation, const ShardRouting *copy, uint32_t barred)
{
    const char *setting = deciders_throttling_setting(allocation, copy);
    NodeId node = ID_NONE;
    for (;;) {
        bool is_noted = allocation->hold == setting;
        barred |= is_noted ? LACKS_SLOT : 0;
        if (takers->some_refuse)
            mark_refusals(takers, allocation, copy, barred, is_noted ? YES : THROTTLE);
        node = first_node(takers, allocation, barred);
        Decision decision = node == ID_NONE ? NO : deciders_can_allocate(allocation, copy, node, ASK_USUAL, NULL);
        if (node == ID_NONE || decision == YES)
            break;
        if (decision == THROTTLE && !is_noted)
            allocation->hold = setting;
        else
            takers->some_refuse = true;
    }
    for (uint32_t i = 0; takers->some_refuse && i < takers->count; i++)
        takers->traits[i] &= ~(uint32_t)REFUSES;
    return node;
}

static void weigh_holders(const Takers *takers, const RoutingAllocation *allocation, DataId index, bool with_copies)
{
    WeightFunction function = weight_function(allocation, index, FOR_MOVING);
    const Spread *spread = index_spread(allocation->caches->spreads, allocation, index);
    const Holder *holders = spread_holders(allocation->caches->spreads, spread);
    for (uint32_t i = 0; i < spread->holders; i++)
        weigh(takers, &function, holders[i].node, with_copies ? holders[i].copies : 0);
}

NodeId takers_find(RoutingAllocation *allocation, const ShardRouting *copy)
{
    Takers *takers = allocation->caches->takers;
    WeightFunction function = weight_function(allocation, copy->index, FOR_MOVING);
    if (!takers->are_listed || takers->admits != filter_index_nodes(allocation, copy->index) ||
        takers->index_mean != function.index_mean)
        list_nodes(takers, allocation, copy, &function);
    uint32_t barred = REFUSES;
    uint32_t zones = zones_of_sole_attribute(allocation) ? MOST_ZONES : 0;
    for (uint32_t zone = 0; zone < zones; zone++)
        if (takers->in_zone[zone] != ID_NONE && awareness_spread(allocation, copy, takers->in_zone[zone], NULL) == NO)
            barred |= 1U << zone;
    weigh_holders(takers, allocation, copy->index, true);
    NodeId node = first_yes(takers, allocation, copy, barred);
    weigh_holders(takers, allocation, copy->index, false);
    if (node != ID_NONE)
        sort_history_note_move(takers->history, allocation, copy, node);
    return node;
}

void takers_note_move(Takers *takers, const RoutingAllocation *allocation, const ShardRouting *copy)
{
    WeightFunction function = weight_function(allocation, copy->index, FOR_MOVING);
    NodeId target = routing_at(allocation, copy->partner)->node;
    weigh(takers, &function, copy->node, 0);
    weigh(takers, &function, target, 0);
    takers->traits[takers->positions[target]] |= deciders_has_incoming_slot(allocation, copy, target) ? 0 : LACKS_SLOT;
}
