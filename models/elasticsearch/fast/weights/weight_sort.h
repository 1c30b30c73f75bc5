/* Skips: the insertion sort of node_sorter_sort, on lists that are long.
 * Safe because: this sort is stable too, and there is only one stable order.
 * Invalidated by: nothing, as it keeps nothing but room to work in.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint32_t *spare_ids, *run_numbers, *run_starts;
    float *spare_weights, *run_weights;
} WeightSort;

/* For lists of up to `room`. */
WeightSort weight_sort_new(uint32_t room);
void weight_sort_clear(WeightSort *sort);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WeightSort, weight_sort_clear)

/* Sorts both arrays by the weights, lowest first. */
void weight_sort(const WeightSort *sort, uint32_t *ids, float *weights, uint32_t count);

/* Whole numbers in the order of the weights. Adding 0 makes -0 the same as 0. */
static inline uint32_t weight_as_key(float weight)
{
    const uint32_t sign_bit = 0x80000000U;
    union {
        float weight;
        uint32_t bits;
    } both = { weight + 0.0F };
    return both.bits & sign_bit ? ~both.bits : both.bits | sign_bit;
}
