/* Skips: measuring every index's delta, its highest weight less its lowest, in order to rank the indices.
 * Safe because: the balancer takes them widest first, and a delta is measured once a bound on it is wide enough to
 * come next.
 * Invalidated by: the end of the phase. Until then the model may change, but only for indices that have been taken.
 */
#pragma once

#include "models/elasticsearch/fast/weights/scales.h"

typedef struct {
    Scales *scales; /* of the model as it was at the start */
    /* Beside `index_order`, and 0 past its end. A key is a whole number in the order of the deltas. It is odd while it
     * is only a bound, and 0 once the index is taken. */
    uint32_t *keys;
    uint16_t *kins;    /* see Outline */
    DataId *taken_kin; /* room for delta_bounds_take_kin */
    uint32_t next;     /* no index before this position is as wide as */
    uint32_t widest;   /* this even key, and none is wider */
    uint32_t searches; /* for a narrower one */
    /* After many of those, the positions that were left, widest first; else NULL. */
    uint32_t *ranking;
    uint32_t ranks, next_rank;
    uint16_t last_kin;
} DeltaBounds;

static inline bool delta_bounds_is_taken(const DeltaBounds *bounds, uint32_t position)
{
    return bounds->keys[position] == 0;
}

DeltaBounds delta_bounds_start(Scales *scales);
/* The position in `index_order` of the widest of the indices that are left, and the first among equals. */
uint32_t delta_bounds_take(DeltaBounds *bounds);
/* After delta_bounds_take: takes the indices that come next, for as long as they are kin of that one, and appends them
 * to `taken`. It may stop sooner. */
void delta_bounds_take_kin(DeltaBounds *bounds, GArray *taken);
void delta_bounds_clear(DeltaBounds *bounds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeltaBounds, delta_bounds_clear)
