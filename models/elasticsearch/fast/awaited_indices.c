/* Skips: looking through an index's copies after every event, while its lifecycle waits for them to arrive.
 * Safe because: the answer follows from those copies, the index's settings and the nodes' attributes.
 * Invalidated by: a change to any of these.
 */
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/lifecycle/placement.h"

bool awaited_indices_has_arrived(const RoutingAllocation *allocation, DataId index, unsigned rules)
{
    uint8_t *unmet = &g_array_index(allocation->caches->unmet_rules, uint8_t, index);
    if (*unmet == rules + 1 && !allocation->attributes_stale)
        return false;
    bool has_arrived = placement_is_complete(allocation, index, rules);
    *unmet = has_arrived ? 0 : (uint8_t)(rules + 1);
    return has_arrived;
}

void awaited_indices_forget(const Caches *caches, DataId index)
{
    g_array_index(caches->unmet_rules, uint8_t, index) = 0;
}
