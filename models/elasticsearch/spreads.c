#include "models/elasticsearch/spreads.h"

#include <string.h>

#include "models/elasticsearch/weights.h"

#if defined(__x86_64__) && defined(__GLIBC__) && __has_attribute(target_clones)
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

float spreads_measure(const Allocator *allocator, DataId index)
{
    Scale scale = weights_scale(allocator, index, FOR_MOVING);
    float least = INFINITY;
    float most = -INFINITY;
    for (uint32_t i = 0; i < allocator->nodes->len; i++) {
        float weight = weight_of(&scale, ids_at(allocator->nodes, i));
        least = MIN(least, weight);
        most = MAX(most, weight);
    }
    return most - least;
}

/* The terms that are the same for every index, by node. An absent node's total is NaN, which is never an extreme. */
typedef struct {
    float *totals, *loads, *bytes;
    size_t count;
} Terms;

/* Each lane keeps its own extremes, as a compiler may not reorder a minimum of floats. */
WIDEST_VECTORS static float measure_in_lanes(const Scale *scale, const Terms *terms)
{
    float least[NODE_BLOCK];
    float most[NODE_BLOCK];
    for (size_t lane = 0; lane < NODE_BLOCK; lane++) {
        least[lane] = INFINITY;
        most[lane] = -INFINITY;
    }
    const int32_t *copies = scale->model->copies;
    for (size_t first = 0; first < terms->count; first += NODE_BLOCK) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < NODE_BLOCK; lane++) {
            size_t node = first + lane;
            float weight =
                terms->totals[node] + index_term(scale, copies[node]) + terms->loads[node] + terms->bytes[node];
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

static void fill_terms(const Allocator *allocator, const Scale *scale, const Terms *terms)
{
    for (size_t node = 0; node < terms->count; node++)
        terms->totals[node] = NAN;
    for (uint32_t i = 0; i < allocator->nodes->len; i++) {
        NodeId node = ids_at(allocator->nodes, i);
        terms->totals[node] = total_term(scale, node);
        if (allocator->balancer->bytes) {
            terms->loads[node] = load_term(scale, node);
            terms->bytes[node] = bytes_term(scale, node);
        }
    }
}

void spreads_list(Allocator *allocator, float *spreads)
{
    Balancer *balancer = allocator->balancer;
    if (allocator->index_order->len == 0)
        return;
    Scale scale = weights_scale(allocator, ids_at(allocator->index_order, 0), FOR_MOVING);
    size_t room = allocator->node_room;
    g_autofree float *floats = g_new0(float, 3 * room);
    Terms terms = { floats, floats + room, floats + 2 * room, allocator->members->len };
    terms.count += (NODE_BLOCK - terms.count % NODE_BLOCK) % NODE_BLOCK;
    fill_terms(allocator, &scale, &terms);
    bool has_only_terms = scale.plain || (balancer->bytes && !scale.hooked);
    bool same_totals = scale.plain && scale.mean == balancer->ranked_mean &&
                       memcmp(balancer->copies, balancer->ranked_copies, room * sizeof(int32_t)) == 0;
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        DataId index = ids_at(allocator->index_order, i);
        IndexModel *model = index_model(allocator, index);
        if (!same_totals || !model->spread_known) {
            scale.model = model;
            scale.index_mean = index_mean(allocator, index);
            model->spread = has_only_terms ? measure_in_lanes(&scale, &terms) : spreads_measure(allocator, index);
            model->spread_known = true;
        }
        spreads[i] = model->spread;
    }
    memcpy(balancer->ranked_copies, balancer->copies, room * sizeof(int32_t));
    balancer->ranked_mean = scale.mean;
}
