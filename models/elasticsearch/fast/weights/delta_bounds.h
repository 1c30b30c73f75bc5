/* Skips: measuring every index's delta, its highest weight less its lowest, in order to rank the indices.
 * Safe because: the balancer takes them widest first, and a delta is measured once a bound on it is wide enough to
 * come next.
 * Invalidated by: the end of the phase. Until then the model may change, but only for indices that have been taken.
 */
#pragma once

#include "models/elasticsearch/fast/weights/scales.h"

typedef struct {
    float delta;  /* at least the true one */
    uint16_t kin; /* see Outline */
    bool exact, taken;
} Bound;

typedef struct {
    Scales *scales;    /* of the model as it was at the start */
    Bound *of_index;   /* beside `index_order` */
    DataId *kin;       /* room for delta_bounds_take_kin */
    uint32_t position; /* of the index that was taken last, or later if no equal of it lies between */
    float widest;      /* its delta; at first, the widest bound */
    uint32_t searches; /* for a narrower delta */
    /* After many of those, the positions that were left, widest first; else NULL. */
    uint32_t *ranking;
    uint32_t ranks, next_rank;
} DeltaBounds;

DeltaBounds delta_bounds_start(Scales *scales);
/* The position in `index_order` of the widest of the indices that are left, and the first among equals. */
uint32_t delta_bounds_take(DeltaBounds *bounds);
/* After delta_bounds_take: takes the indices that come next, for as long as they are kin of that one, and appends them
 * to `taken`. It may stop sooner. */
void delta_bounds_take_kin(DeltaBounds *bounds, GArray *taken);
void delta_bounds_clear(DeltaBounds *bounds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeltaBounds, delta_bounds_clear)
