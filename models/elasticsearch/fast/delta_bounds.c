#include "models/elasticsearch/fast/delta_bounds.h"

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

float delta_bounds_measure(const Allocator *allocator, DataId index)
{
    WeightFunction scale = weights_scale(allocator, index, FOR_MOVING);
    Extremes weights = { INFINITY, -INFINITY };
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        widen(&weights, weight_of(&scale, ids_at(allocator->nodes, i)));
    return weights.most - weights.least;
}

/* Each lane keeps its own extremes, as a compiler may not reorder a minimum of floats. */
WIDEST_VECTORS static float measure_in_lanes(const Ranking *ranking, const WeightFunction *scale)
{
    float least[NODE_BLOCK];
    float most[NODE_BLOCK];
    for (size_t lane = 0; lane < NODE_BLOCK; lane++) {
        least[lane] = INFINITY;
        most[lane] = -INFINITY;
    }
    const int32_t *copies = scale->counts->copies;
    for (size_t first = 0; first < ranking->nodes; first += NODE_BLOCK) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < NODE_BLOCK; lane++) {
            size_t node = first + lane;
            float weight =
                ranking->totals[node] + index_term(scale, copies[node]) + ranking->loads[node] + ranking->bytes[node];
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

static Extremes share_terms(const Ranking *ranking)
{
    const Allocator *allocator = ranking->allocator;
    Extremes totals = { INFINITY, -INFINITY };
    for (size_t node = 0; node < ranking->nodes; node++)
        ranking->totals[node] = NAN;
    for (uint32_t i = 0; i < allocator->nodes->len; i++) {
        NodeId node = ids_at(allocator->nodes, i);
        ranking->totals[node] = total_term(&ranking->scale, node);
        widen(&totals, ranking->totals[node]);
        if (allocator->balancer->bytes) {
            ranking->loads[node] = load_term(&ranking->scale, node);
            ranking->bytes[node] = bytes_term(&ranking->scale, node);
        }
    }
    return totals;
}

static const WeightFunction *scale_for(Ranking *ranking, DataId index)
{
    ranking->scale.counts = counts_of(ranking->allocator, index);
    ranking->scale.index_mean = index_mean(ranking->allocator, index);
    return &ranking->scale;
}

/* Rounding keeps order, so no sum of two terms lies outside the sums of their extremes. */
static Bound bound_for(Ranking *ranking, DataId index, Extremes totals)
{
    const Allocator *allocator = ranking->allocator;
    IndexModel *model = index_model(allocator, index);
    if (model->terms_epoch != allocator->balancer->epoch) {
        const WeightFunction *scale = scale_for(ranking, index);
        Extremes terms = { INFINITY, -INFINITY };
        for (uint32_t i = 0; i < allocator->nodes->len; i++)
            widen(&terms, index_term(scale, scale->counts->copies[ids_at(allocator->nodes, i)]));
        model->terms = terms;
        model->terms_epoch = allocator->balancer->epoch;
    }
    return (Bound){ (totals.most + model->terms.most) - (totals.least + model->terms.least), false };
}

Ranking ranking_start(Allocator *allocator)
{
    size_t nodes = (allocator->members->len + NODE_BLOCK - 1) / NODE_BLOCK * NODE_BLOCK;
    float *terms = g_new0(float, 3 * nodes);
    Ranking ranking = { .allocator = allocator,
                        .scale = weights_scale(allocator, ids_at(allocator->index_order, 0), FOR_MOVING),
                        .totals = terms,
                        .loads = terms + nodes,
                        .bytes = terms + 2 * nodes,
                        .nodes = nodes,
                        .place = allocator->index_order->len,
                        .bounds = g_new(Bound, allocator->index_order->len) };
    Extremes totals = share_terms(&ranking);
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        DataId index = ids_at(allocator->index_order, i);
        if (ranking.scale.plain)
            ranking.bounds[i] = bound_for(&ranking, index, totals);
        else if (allocator->balancer->bytes && !ranking.scale.hooked)
            ranking.bounds[i] = (Bound){ INFINITY, false };
        else
            ranking.bounds[i] = (Bound){ delta_bounds_measure(allocator, index), true };
    }
    return ranking;
}

static float exact_spread(Ranking *ranking, uint32_t place)
{
    Bound *bound = &ranking->bounds[place];
    if (!bound->exact)
        *bound = (Bound){ measure_in_lanes(ranking, scale_for(ranking, ids_at(ranking->allocator->index_order, place))),
                          true };
    return bound->spread;
}

static void find_widest(Ranking *ranking)
{
    uint32_t count = ranking->allocator->index_order->len;
    /* Many indices tie with the last one, and those all come after it. */
    while (++ranking->place < count)
        if (ranking->bounds[ranking->place].spread >= ranking->widest &&
            exact_spread(ranking, ranking->place) == ranking->widest)
            return;
    float widest = -INFINITY;
    for (uint32_t place = 0; place < count; place++) {
        if (G_LIKELY(ranking->bounds[place].spread <= widest) || exact_spread(ranking, place) <= widest)
            continue;
        widest = ranking->bounds[place].spread;
        ranking->place = place;
    }
    ranking->widest = widest;
}

DataId ranking_take(Ranking *ranking, float *spread)
{
    find_widest(ranking);
    ranking->bounds[ranking->place].spread = -1;
    *spread = ranking->widest;
    return ids_at(ranking->allocator->index_order, ranking->place);
}

void ranking_clear(Ranking *ranking)
{
    g_free(ranking->totals);
    g_free(ranking->bounds);
}
