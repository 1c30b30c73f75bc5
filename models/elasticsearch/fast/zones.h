/* Skips: asking awareness about each node. A zone is a value of its attribute.
 * Safe because: with one attribute, all that it reads of a node is the zone.
 * Invalidated by: nothing, as nothing is kept.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

enum { MOST_ZONES = 8 };

/* For zone_number. NULL unless there is one attribute, and it has few values. */
static inline const uint32_t *zones_of_sole_attribute(const RoutingAllocation *allocation)
{
    if (allocation->awareness->len != 1)
        return NULL;
    const Awareness *awareness = &g_array_index(allocation->awareness, Awareness, 0);
    return MAX(awareness->values[0], awareness->values[1]) < MOST_ZONES ? awareness->value_of : NULL;
}

/* Below MOST_ZONES. It is 0 for a node without the label, and for all if `zones` is NULL. */
static inline uint32_t zone_number(const uint32_t *zones, NodeId node)
{
    return zones ? zones[node] + 1 : 0;
}
