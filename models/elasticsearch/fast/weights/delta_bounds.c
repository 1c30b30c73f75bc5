#include "models/elasticsearch/fast/weights/delta_bounds.h"

#include "models/elasticsearch/fast/weights/weight_sort.h"

/* Each search goes through all indices. After so many it is cheaper to measure and sort the rest. */
enum { MOST_SEARCHES = 6 };

DeltaBounds delta_bounds_start(Scales *scales)
{
    const RoutingAllocation *allocation = scales->allocation;
    const DataId *indices = &g_array_index(allocation->index_order, DataId, 0);
    uint32_t count = allocation->index_order->len;
    Bound *of_index = g_new(Bound, count);
    float widest = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        float delta = scales->by_terms
                          ? scales_bound(scales, index_spread(scales->spreads, allocation, indices[i])->shape)
                          : scales_delta(scales, indices[i]);
        of_index[i] = (Bound){ delta, .exact = !scales->by_terms };
        widest = MAX(delta, widest);
    }
    return (DeltaBounds){ scales, of_index, .position = ID_NONE, .widest = widest };
}

static float exact_delta(const DeltaBounds *bounds, uint32_t position)
{
    Bound *bound = &bounds->of_index[position];
    if (!bound->exact)
        *bound = (Bound){ scales_delta(bounds->scales, ids_at(bounds->scales->allocation->index_order, position)),
                          .exact = true };
    return bound->delta;
}

/* Many indices tie with the last one, and those all come after it. */
static bool find_equal(DeltaBounds *bounds, uint32_t count)
{
    for (uint32_t position = bounds->position + 1; position < count; position++) {
        if (bounds->of_index[position].delta >= bounds->widest && !bounds->of_index[position].taken &&
            exact_delta(bounds, position) == bounds->widest) {
            bounds->position = position;
            return true;
        }
    }
    return false;
}

static void find_widest(DeltaBounds *bounds, uint32_t count)
{
    float widest = -INFINITY;
    for (uint32_t position = 0; position < count; position++) {
        const Bound *bound = &bounds->of_index[position];
        if (bound->delta <= widest || bound->taken || exact_delta(bounds, position) <= widest)
            continue;
        widest = bound->delta;
        bounds->position = position;
    }
    bounds->widest = widest;
}

static void rank_the_rest(DeltaBounds *bounds, uint32_t count)
{
    bounds->ranking = g_new(uint32_t, count);
    g_autofree float *keys = g_new(float, count);
    uint32_t left = 0;
    for (uint32_t position = 0; position < count; position++) {
        if (bounds->of_index[position].taken)
            continue;
        bounds->ranking[left] = position;
        keys[left++] = -exact_delta(bounds, position);
    }
    g_auto(WeightSort) sort = weight_sort_new(count);
    weight_sort(&sort, bounds->ranking, keys, left);
}

uint32_t delta_bounds_take(DeltaBounds *bounds)
{
    uint32_t count = bounds->scales->allocation->index_order->len;
    if (!bounds->ranking && !find_equal(bounds, count))
        (bounds->searches++ < MOST_SEARCHES ? find_widest : rank_the_rest)(bounds, count);
    if (bounds->ranking)
        bounds->position = bounds->ranking[bounds->next_rank++];
    bounds->of_index[bounds->position].taken = true;
    return bounds->position;
}

void delta_bounds_clear(DeltaBounds *bounds)
{
    g_free(bounds->of_index);
    g_free(bounds->ranking);
}
