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
