#include "models/elasticsearch/fast/delta_bounds.h"

#include "models/elasticsearch/fast/caches.h"

#if defined(__x86_64__) && defined(__GLIBC__) && __has_attribute(target_clones)
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

static void widen(Extremes *range, float weight)
{
    range->least = MIN(weight, range->least);
    range->most = MAX(weight, range->most);
}

float delta_bounds_measure(const RoutingAllocation *allocation, DataId index)
{
    WeightFunction function = weight_function(allocation, index, FOR_MOVING);
    Extremes weights = { INFINITY, -INFINITY };
    for (uint32_t i = 0; i < allocation->nodes->len; i++)
        widen(&weights, weight_of(&function, ids_at(allocation->nodes, i)));
    return weights.most - weights.least;
}

/* Each lane keeps its own extremes, as a compiler may not reorder a minimum of floats. */
WIDEST_VECTORS static float measure_in_lanes(const DeltaBounds *bounds, const WeightFunction *function)
{
    float least[NODE_BLOCK];
    float most[NODE_BLOCK];
    for (size_t lane = 0; lane < NODE_BLOCK; lane++) {
        least[lane] = INFINITY;
        most[lane] = -INFINITY;
    }
    const int32_t *copies = function->counts->copies;
    for (size_t first = 0; first < bounds->nodes; first += NODE_BLOCK) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < NODE_BLOCK; lane++) {
            size_t node = first + lane;
            float weight =
                bounds->totals[node] + index_term(function, copies[node]) + bounds->loads[node] + bounds->bytes[node];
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

static Extremes share_terms(const DeltaBounds *bounds)
{
    const RoutingAllocation *allocation = bounds->allocation;
    Extremes totals = { INFINITY, -INFINITY };
    for (size_t node = 0; node < bounds->nodes; node++)
        bounds->totals[node] = NAN;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        bounds->totals[node] = total_term(&bounds->function, node);
        widen(&totals, bounds->totals[node]);
        if (bounds->function.adds_index_last) {
            bounds->totals[node] = node_terms(&bounds->function, node);
        } else if (allocation->model->bytes) {
            bounds->loads[node] = load_term(&bounds->function, node);
            bounds->bytes[node] = bytes_term(&bounds->function, node);
        }
    }
    return totals;
}

static const WeightFunction *function_for(DeltaBounds *bounds, DataId index)
{
    bounds->function.counts = index_counts(bounds->allocation, index);
    bounds->function.index_mean = index_mean(bounds->allocation, index);
    return &bounds->function;
}

/* Rounding keeps order, so no sum of two terms lies outside the sums of their extremes. */
static Bound bound_for(DeltaBounds *bounds, DataId index, Extremes totals)
{
    const RoutingAllocation *allocation = bounds->allocation;
    IndexCache *cache = index_cache(allocation->caches, index);
    if (!cache->has_terms) {
        const WeightFunction *function = function_for(bounds, index);
        Extremes terms = { INFINITY, -INFINITY };
        for (uint32_t i = 0; i < allocation->nodes->len; i++)
            widen(&terms, index_term(function, function->counts->copies[ids_at(allocation->nodes, i)]));
        cache->terms = terms;
        cache->has_terms = true;
    }
    return (Bound){ (totals.most + cache->terms.most) - (totals.least + cache->terms.least), false };
}

DeltaBounds delta_bounds_start(RoutingAllocation *allocation)
{
    size_t nodes = (allocation->routing_nodes->len + NODE_BLOCK - 1) / NODE_BLOCK * NODE_BLOCK;
    float *terms = g_new0(float, 3 * nodes);
    DeltaBounds bounds = { .allocation = allocation,
                           .function = weight_function(allocation, ids_at(allocation->index_order, 0), FOR_MOVING),
                           .totals = terms,
                           .loads = terms + nodes,
                           .bytes = terms + 2 * nodes,
                           .nodes = nodes,
                           .position = allocation->index_order->len,
                           .of_index = g_new(Bound, allocation->index_order->len) };
    Extremes totals = share_terms(&bounds);
    for (uint32_t i = 0; i < allocation->index_order->len; i++) {
        DataId index = ids_at(allocation->index_order, i);
        if (bounds.function.plain)
            bounds.of_index[i] = bound_for(&bounds, index, totals);
        else if (allocation->model->bytes && !bounds.function.hooked)
            bounds.of_index[i] = (Bound){ INFINITY, false };
        else
            bounds.of_index[i] = (Bound){ delta_bounds_measure(allocation, index), true };
    }
    return bounds;
}

static float exact_delta(DeltaBounds *bounds, uint32_t position)
{
    Bound *bound = &bounds->of_index[position];
    if (!bound->exact)
        *bound =
            (Bound){ measure_in_lanes(bounds, function_for(bounds, ids_at(bounds->allocation->index_order, position))),
                     true };
    return bound->delta;
}

static void find_widest(DeltaBounds *bounds)
{
    uint32_t count = bounds->allocation->index_order->len;
    /* Many indices tie with the last one, and those all come after it. */
    while (++bounds->position < count)
        if (bounds->of_index[bounds->position].delta >= bounds->widest &&
            exact_delta(bounds, bounds->position) == bounds->widest)
            return;
    float widest = -INFINITY;
    for (uint32_t position = 0; position < count; position++) {
        if (G_LIKELY(bounds->of_index[position].delta <= widest) || exact_delta(bounds, position) <= widest)
            continue;
        widest = bounds->of_index[position].delta;
        bounds->position = position;
    }
    bounds->widest = widest;
}

DataId delta_bounds_take(DeltaBounds *bounds, float *delta)
{
    find_widest(bounds);
    bounds->of_index[bounds->position].delta = -1;
    *delta = bounds->widest;
    return ids_at(bounds->allocation->index_order, bounds->position);
}

void delta_bounds_clear(DeltaBounds *bounds)
{
    g_free(bounds->totals);
    g_free(bounds->of_index);
}
