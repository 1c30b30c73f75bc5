#include "models/elasticsearch/fast/weights/scales.h"

#include "models/elasticsearch/deciders/filter.h"

/* Whether it pays to weigh so many holders one by one, instead of all nodes in lanes. */
static bool are_few(size_t nodes, size_t holders)
{
    return holders * 4 < nodes;
}

Scales scales_start(const RoutingAllocation *allocation, IndexSpreads *spreads)
{
    size_t nodes = (allocation->routing_nodes->len + NODE_BLOCK - 1) / NODE_BLOCK * NODE_BLOCK;
    float *terms = g_new0(float, 3 * nodes);
    const WeightFunction function = weight_function(allocation, ids_at(allocation->index_order, 0), FOR_MOVING);
    Scales scales = { .allocation = allocation,
                      .spreads = spreads,
                      .function = function,
                      .by_terms = scales_go_by_terms(allocation),
                      .goes_by_holders =
                          are_few(nodes, (size_t)allocation->wanted_copies / allocation->index_order->len),
                      .totals = terms,
                      .loads = terms + nodes,
                      .bytes = terms + 2 * nodes,
                      .nodes = nodes,
                      .of_shape = g_array_sized_new(FALSE, TRUE, sizeof(ShapeWeights), spreads->shapes->len) };
    for (size_t node = 0; node < nodes; node++)
        scales.totals[node] = NAN;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        NodeTerms own = scales_terms_of(&function, node);
        scales.totals[node] = own.total;
        scales.loads[node] = own.load;
        scales.bytes[node] = own.bytes;
    }
    return scales;
}

void scales_clear(Scales *scales)
{
    g_free(scales->totals);
    g_array_unref(scales->of_shape);
    g_clear_pointer(&scales->ladders, g_ptr_array_unref);
}

static void add_floor(ShapeWeights *weights, NodeId node, float weight)
{
    size_t i = FLOORS - 1;
    for (; i > 0 && weights->floors[i - 1] > weight; i--) {
        weights->floors[i] = weights->floors[i - 1];
        weights->lightest[i] = weights->lightest[i - 1];
    }
    weights->floors[i] = weight;
    weights->lightest[i] = node;
}

void scales_weigh_shape(Scales *scales, uint32_t number)
{
    const RoutingAllocation *allocation = scales->allocation;
    const Shape shape = g_array_index(scales->spreads->shapes, Shape, number);
    scales->function.index_mean = shape.index_mean;
    ShapeWeights weights = { .low_ceiling = -INFINITY, .ceiling = -INFINITY, .known = true, .open_floor = NAN };
    for (size_t i = 0; i < FLOORS; i++) {
        weights.floors[i] = INFINITY;
        weights.lightest[i] = ID_NONE;
    }
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++) {
        if (!shape_covers(allocation, &shape, node))
            continue;
        float low = scales_weight_with(scales, node, shape.least);
        if (G_UNLIKELY(low < weights.floors[FLOORS - 1]))
            add_floor(&weights, node, low);
        weights.low_ceiling = MAX(low, weights.low_ceiling);
        weights.ceiling = MAX(scales_weight_with(scales, node, shape.most), weights.ceiling);
    }
    g_array_set_size(scales->of_shape, scales->spreads->shapes->len);
    g_array_index(scales->of_shape, ShapeWeights, number) = weights;
}

/* Each lane keeps its own extremes, as a compiler may not reorder a minimum of floats. */
WIDEST_VECTORS static float delta_in_lanes(const Scales *scales, const int32_t *copies)
{
    float least[NODE_BLOCK];
    float most[NODE_BLOCK];
    for (size_t lane = 0; lane < NODE_BLOCK; lane++) {
        least[lane] = INFINITY;
        most[lane] = -INFINITY;
    }
    for (size_t first = 0; first < scales->nodes; first += NODE_BLOCK) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < NODE_BLOCK; lane++) {
            float weight = scales_weight_with(scales, first + lane, copies[first + lane]);
            least[lane] = MIN(weight, least[lane]);
            most[lane] = MAX(weight, most[lane]);
        }
    }
#pragma GCC unroll 4
    for (size_t half = NODE_BLOCK / 2; half > 0; half /= 2) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < half; lane++) {
            least[lane] = MIN(least[lane + half], least[lane]);
            most[lane] = MAX(most[lane + half], most[lane]);
        }
    }
    return most[0] - least[0];
}

static float weigh_every_node(const RoutingAllocation *allocation, DataId index, bool for_gap)
{
    WeightFunction function = weight_function(allocation, index, FOR_MOVING);
    float least = INFINITY;
    float most = -INFINITY;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        bool counts = !for_gap || function.counts->copies[node] > 0;
        if (!counts && !filter_admits(allocation, index, node))
            continue;
        float weight = weight_of(&function, node);
        least = MIN(weight, least);
        most = counts ? MAX(weight, most) : most;
    }
    return most - least;
}

typedef struct {
    float lightest_node, heaviest_holder;
} Extremes;

static int32_t copies_among(const Holder *holders, uint32_t count, NodeId node)
{
    int32_t copies = 0;
    for (uint32_t i = 0; i < count; i++)
        copies += holders[i].node == node ? holders[i].copies : 0;
    return copies;
}

/* False if the index has more than the least copies on all of the shape's lightest nodes, so that no floor is its own.
 */
static bool weigh_holders(Scales *scales, const Spread *spread, uint32_t number, Extremes *extremes)
{
    const ShapeWeights *weights = scales_of_shape(scales, number);
    const Holder *holders = spread_holders(scales->spreads, spread);
    const Shape *shape = &g_array_index(scales->spreads->shapes, Shape, number);
    scales->function.index_mean = shape->index_mean;
    float least = INFINITY;
    float most = -INFINITY;
    bool on_lightest = false;
    for (uint32_t i = 0; i < spread->holders; i++) {
        float weight = scales_weight_with(scales, holders[i].node, holders[i].copies);
        least = MIN(weight, least);
        most = MAX(weight, most);
        on_lightest |= holders[i].node == weights->lightest[0];
    }
    for (size_t k = 0; k < FLOORS; k++) {
        *extremes = (Extremes){ MIN(weights->floors[k], least), most };
        if (!on_lightest || copies_among(holders, spread->holders, weights->lightest[k]) <= shape->least)
            return true;
    }
    return false;
}

float scales_delta(Scales *scales, DataId index)
{
    const RoutingAllocation *allocation = scales->allocation;
    if (!scales->by_terms)
        return weigh_every_node(allocation, index, false);
    if (scales->goes_by_holders) {
        const Spread *spread = index_spread(scales->spreads, allocation, index);
        Extremes extremes;
        if (are_few(scales->nodes, spread->holders) && weigh_holders(scales, spread, spread->shape, &extremes)) {
            if (scales->notes_heaviest)
                g_array_index(scales->spreads->outlines, Outline, index).heaviest = extremes.heaviest_holder;
            return MAX(extremes.heaviest_holder, scales_of_shape(scales, spread->shape)->low_ceiling) -
                   extremes.lightest_node;
        }
    }
    scales->function.index_mean = index_mean(allocation, index);
    return delta_in_lanes(scales, index_counts(allocation, index)->copies);
}

float scales_gap(Scales *scales, DataId index)
{
    const Spread *spread = index_spread(scales->spreads, scales->allocation, index);
    Extremes extremes;
    if (scales->by_terms && !spread->has_strays && weigh_holders(scales, spread, spread->relevant_shape, &extremes))
        return extremes.heaviest_holder - extremes.lightest_node;
    return weigh_every_node(scales->allocation, index, true);
}
