#include "models/elasticsearch/fast/weights/zone_gaps.h"

#include "models/elasticsearch/fast/weights/weight_sort.h"

/* A link in a list of one zone's nodes, from the lightest up. */
typedef struct {
    NodeId node;
    float weight; /* were it to have the shape's least copies; infinite at the end of the list */
} Rung;

static const uint32_t *zones_by_node(const RoutingAllocation *allocation, uint32_t attribute)
{
    return g_array_index(allocation->awareness, Awareness, attribute).value_of;
}

static bool may_change_zone(const RoutingAllocation *allocation, const ShardRouting *copy, const Shape *shape,
                            const uint32_t *zone_of)
{
    uint32_t own = zone_of[copy->node];
    uint32_t refused = own;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        uint32_t zone = zone_of[node];
        if ((zone != ID_NONE && (zone == own || zone == refused)) || !shape_covers(allocation, shape, node))
            continue;
        if (awareness_spread(allocation, copy, node, NULL) != NO)
            return true;
        /* With no other attribute, one node answers for its zone. */
        if (allocation->awareness->len == 1)
            refused = zone;
    }
    return false;
}

/* Then rebalance_only_when_active holds all of its copies. */
static bool lacks_a_copy(const RoutingAllocation *allocation, ShardId shard)
{
    EACH_ROUTING (allocation, shard, copy)
        if (copy->state == UNASSIGNED)
            return true;
    return false;
}

/* A copy that is initializing counts, because it starts without a change to the spread. */
static bool is_confined(const RoutingAllocation *allocation, DataId id, const Shape *shape, const uint32_t *zone_of)
{
    const IndexMetadata *index = index_at(allocation, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        if (lacks_a_copy(allocation, shard))
            continue;
        EACH_ROUTING (allocation, shard, copy)
            if ((copy->state == STARTED || copy->state == INITIALIZING) &&
                may_change_zone(allocation, copy, shape, zone_of))
                return false;
    }
    return true;
}

static uint32_t find_confining_attribute(const RoutingAllocation *allocation, DataId index, const Shape *shape)
{
    for (uint32_t attribute = 0; attribute < allocation->awareness->len; attribute++)
        if (is_confined(allocation, index, shape, zones_by_node(allocation, attribute)))
            return attribute;
    return NOT_CONFINED;
}

/* The first `node_room` rungs are each zone's lightest. The rest are, by node, the next heavier of its zone. */
static Rung *new_ladders(const Scales *scales, const Shape *shape, const uint32_t *zone_of)
{
    const RoutingAllocation *allocation = scales->allocation;
    uint32_t room = allocation->node_room;
    g_autofree NodeId *nodes = g_new(NodeId, room);
    g_autofree float *weights = g_new(float, room);
    uint32_t count = 0;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        if (zone_of[node] != ID_NONE && shape_covers(allocation, shape, node)) {
            nodes[count] = node;
            weights[count++] = scales_weight_with(scales, node, shape->least);
        }
    }
    g_auto(WeightSort) sort = weight_sort_new(count);
    weight_sort(&sort, nodes, weights, count);

    Rung *rungs = g_new0(Rung, 2 * (size_t)room);
    for (uint32_t zone = 0; zone < room; zone++)
        rungs[zone] = (Rung){ ID_NONE, INFINITY };
    while (count-- > 0) {
        Rung *lightest = &rungs[zone_of[nodes[count]]];
        rungs[room + nodes[count]] = *lightest;
        *lightest = (Rung){ nodes[count], weights[count] };
    }
    return rungs;
}

static const Rung *ladders_of(Scales *scales, const Spread *spread, const Shape *shape)
{
    uint32_t slot = spread->relevant_shape * scales->allocation->awareness->len + spread->confined_by;
    if (!scales->ladders)
        scales->ladders = g_ptr_array_new_with_free_func(g_free);
    if (slot >= scales->ladders->len)
        g_ptr_array_set_size(scales->ladders, (int)slot + 1);
    if (!scales->ladders->pdata[slot])
        scales->ladders->pdata[slot] =
            new_ladders(scales, shape, zones_by_node(scales->allocation, spread->confined_by));
    return scales->ladders->pdata[slot];
}

static bool each_zone_is_close(Scales *scales, const IndexBalance *of_index, const Spread *spread, const Shape *shape)
{
    const RoutingAllocation *allocation = scales->allocation;
    scales->function.index_mean = shape->index_mean;
    const Rung *lightest = ladders_of(scales, spread, shape);
    const Rung *next = lightest + allocation->node_room;
    const uint32_t *zone_of = zones_by_node(allocation, spread->confined_by);
    const int32_t *copies = index_counts(allocation, of_index->index)->copies;
    const Holder *holders = spread_holders(scales->spreads, spread);
    for (uint32_t i = 0; i < spread->holders; i++) {
        uint32_t zone = zone_of[holders[i].node];
        if (zone == ID_NONE)
            continue;
        float heavy = scales_weight_with(scales, holders[i].node, holders[i].copies);
        Rung light = lightest[zone];
        /* A node with more than the least copies weighs more than its rung says. */
        while (!balance_is_close(of_index, heavy - light.weight) &&
               balance_is_close(of_index, heavy - scales_weight_with(scales, light.node, copies[light.node])))
            light = next[light.node];
        uint32_t searched = 0;
        if (!balance_is_close(of_index, heavy - light.weight) &&
            balance_next_candidate(of_index, holders[i].node, &searched))
            return false;
    }
    return true;
}

bool zone_gaps_are_close(Scales *scales, const IndexBalance *of_index)
{
    DataId index = of_index->index;
    index_spread(scales->spreads, scales->allocation, index);
    Spread *spread = &g_array_index(scales->spreads->of_index, Spread, index);
    const Shape *shape = &g_array_index(scales->spreads->shapes, Shape, spread->relevant_shape);
    if (!scales->by_terms || spread->confined_by == NOT_CONFINED)
        return balance_is_close(of_index, scales_gap(scales, index));
    if (spread->confined_by == NOT_ASKED) {
        if (balance_is_close(of_index, scales_gap(scales, index)))
            return true;
        spread->confined_by = find_confining_attribute(scales->allocation, index, shape);
    }
    return spread->confined_by != NOT_CONFINED && each_zone_is_close(scales, of_index, spread, shape);
}
