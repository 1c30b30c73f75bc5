#include "models/elasticsearch/fast/weights/weight_sort.h"

#include <string.h>

#include "models/elasticsearch/allocator/weight_function.h"

enum { FEW = 12, SHORTEST_MEAN_RUN = 3 };

WeightSort weight_sort_new(uint32_t room)
{
    size_t length = (size_t)room + 1;
    uint32_t *ids = g_new(uint32_t, 3 * length);
    float *weights = g_new(float, 2 * length);
    return (WeightSort){ ids, ids + length, ids + 2 * length, weights, weights + length };
}

void weight_sort_clear(WeightSort *sort)
{
    g_free(sort->spare_ids);
    g_free(sort->spare_weights);
}

static float median_of(float a, float b, float c)
{
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

/* Weights take few distinct values, so splitting three ways around one of them ends in a few passes. */
static void sort_by_splitting(const WeightSort *sort, uint32_t *ids, float *weights, uint32_t count)
{
    while (count > FEW) {
        float pivot = median_of(weights[count / 4], weights[count / 2], weights[count - count / 4]);
        uint32_t below = 0;
        uint32_t above = 0;
        for (uint32_t i = 0; i < count; i++) {
            below += weights[i] < pivot;
            above += weights[i] > pivot;
        }
        if (below + above == 0)
            return;
        const uint32_t *old_ids = memcpy(sort->spare_ids, ids, count * sizeof *ids);
        const float *old_weights = memcpy(sort->spare_weights, weights, count * sizeof *weights);
        uint32_t next_low = 0;
        uint32_t next_equal = below;
        uint32_t next_high = count - above;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t is_low = old_weights[i] < pivot;
            uint32_t is_high = old_weights[i] > pivot;
            /* Without a branch, which would be a guess. */
            uint32_t position =
                next_equal + (-is_low & (next_low - next_equal)) + (-is_high & (next_high - next_equal));
            ids[position] = old_ids[i];
            weights[position] = old_weights[i];
            next_low += is_low;
            next_high += is_high;
            next_equal += 1 - is_low - is_high;
        }
        sort_by_splitting(sort, ids + count - above, weights + count - above, above);
        count = below;
    }
    node_sorter_sort(ids, weights, count);
}

/* After a sort by another index, most neighbours weigh the same, and move as one. */
static void sort_runs(const WeightSort *sort, uint32_t *ids, float *weights, uint32_t count)
{
    uint32_t runs = 0;
    for (uint32_t i = 0; i < count; runs++) {
        float weight = weights[i];
        sort->run_numbers[runs] = runs;
        sort->run_starts[runs] = i;
        sort->run_weights[runs] = weight;
        do
            i++;
        while (i < count && weights[i] == weight);
    }
    sort->run_starts[runs] = count;
    sort_by_splitting(sort, sort->run_numbers, sort->run_weights, runs);
    const uint32_t *old_ids = memcpy(sort->spare_ids, ids, count * sizeof *ids);
    for (uint32_t i = 0; i < runs; i++) {
        const uint32_t *start = &sort->run_starts[sort->run_numbers[i]];
        uint32_t length = start[1] - start[0];
        float weight = sort->run_weights[i];
        memcpy(ids, old_ids + start[0], length * sizeof *ids);
        for (uint32_t k = 0; k < length; k++)
            weights[k] = weight;
        ids += length;
        weights += length;
    }
}

void weight_sort(const WeightSort *sort, uint32_t *ids, float *weights, uint32_t count)
{
    uint32_t runs = 1;
    for (size_t i = 1; i < count; i++)
        runs += weights[i] != weights[i - 1];
    if (runs > 1)
        (runs * SHORTEST_MEAN_RUN < count ? sort_runs : sort_by_splitting)(sort, ids, weights, count);
}
