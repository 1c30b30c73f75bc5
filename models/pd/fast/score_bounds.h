/* How far steady growth can take the two sides of balance-region's test, before any region reports a new size.
 *
 * Safe: the average of a falling straight line lags behind it, so it stays between its last value and the line's end.
 * Within one branch of the formula, less free space only raises a score, and more used space only makes both sides more
 * cautious. Where a branch may change, there is no bound.
 */
#pragma once

#include "models/pd/schedulers/balancer.h"

typedef struct {
    double highest_source_test, lowest_target_test;
    Space first, last; /* the tests are within those bounds while the store's space is between these */
} TestBounds;

/* `ranking` is current. */
TestBounds score_bounds(const PdCluster *pd, const StoreRanking *ranking, NodeId id, SimTime until_ns);

static inline bool score_bounds_cover(const TestBounds *bounds, const Space *space)
{
    const Space *first = &bounds->first, *last = &bounds->last;
    return space->smoothed_bytes <= first->smoothed_bytes && space->smoothed_bytes >= last->smoothed_bytes &&
           space->available_bytes <= first->available_bytes && space->available_bytes >= last->available_bytes &&
           space->used_bytes >= first->used_bytes && space->used_bytes <= last->used_bytes;
}
