#include "models/elasticsearch/fast/weights/refused_moves.h"

typedef struct {
    const Scales *scales;
    const IndexBalance *of_index;
    const Shape *shape;
    const int32_t *copies; /* of the index, by node */
    NodeId lightest;       /* of the shape */
} Offer;

static bool would_take(const Offer *offer, const ShardRouting *copy, float heavy, NodeId node)
{
    const RoutingAllocation *allocation = offer->scales->allocation;
    return !balance_is_close(offer->of_index, heavy - scales_weight_with(offer->scales, node, offer->copies[node])) &&
           shape_covers(allocation, offer->shape, node) &&
           deciders_can_allocate(allocation, copy, node, ASK_USUAL, NULL) != NO;
}

static bool some_node_would_take(const Offer *offer, const ShardRouting *copy, float heavy)
{
    if (would_take(offer, copy, heavy, offer->lightest))
        return true;
    const GArray *nodes = offer->scales->allocation->nodes;
    for (uint32_t i = 0; i < nodes->len; i++)
        if (ids_at(nodes, i) != offer->lightest && would_take(offer, copy, heavy, ids_at(nodes, i)))
            return true;
    return false;
}

/* A node that is too full sheds copies, and so tends to be the lightest. */
static float open_floor(Scales *scales, uint32_t number)
{
    const RoutingAllocation *allocation = scales->allocation;
    const Shape *shape = &g_array_index(scales->spreads->shapes, Shape, number);
    ShapeWeights *weights = &g_array_index(scales->of_shape, ShapeWeights, number);
    if (!isnan(weights->open_floor))
        return weights->open_floor;
    if (weights->lightest[0] == ID_NONE || !disk_threshold_bars_moves(allocation, weights->lightest[0]))
        return weights->open_floor = weights->floors[0];
    weights->open_floor = INFINITY;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        float weight = scales_weight_with(scales, node, shape->least);
        if (weight < weights->open_floor && shape_covers(allocation, shape, node) &&
            !disk_threshold_bars_moves(allocation, node))
            weights->open_floor = weight;
    }
    return weights->open_floor;
}

bool refused_moves_are_all(Scales *scales, const IndexBalance *of_index)
{
    if (!scales->by_terms)
        return false;
    const Spread *spread = index_spread(scales->spreads, scales->allocation, of_index->index);
    const ShapeWeights weights = *scales_of_shape(scales, spread->relevant_shape);
    const Offer offer = { scales, of_index, &g_array_index(scales->spreads->shapes, Shape, spread->relevant_shape),
                          index_counts(scales->allocation, of_index->index)->copies, weights.lightest[0] };
    scales->function.index_mean = offer.shape->index_mean;
    float floor = open_floor(scales, spread->relevant_shape);
    const Holder *holders = spread_holders(scales->spreads, spread);
    for (uint32_t i = 0; i < spread->holders; i++) {
        float heavy = scales_weight_with(scales, holders[i].node, holders[i].copies);
        if (balance_is_close(of_index, heavy - floor))
            continue;
        uint32_t searched = 0;
        for (const ShardRouting *copy = NULL; (copy = balance_next_candidate(of_index, holders[i].node, &searched));)
            if (some_node_would_take(&offer, copy, heavy))
                return false;
    }
    return true;
}
