/* Skips: in the gateway and the reconciler, seeking a node for a replica whose primary's node can send no more.
 * Safe because: no node says YES to it, wherever its data is. It could only note the setting that holds it, and is
 * skipped if that is noted already.
 * Invalidated by: nothing, as nothing is kept.
 */
#include "models/elasticsearch/fast/caches.h"

bool held_replicas_is_known_to_wait(const RoutingAllocation *allocation, RoutingId replica)
{
    const ShardRouting *copy = routing_at(allocation, replica);
    return allocation->hold && !copy->mounted && !deciders_has_outgoing_slot(allocation, copy) &&
           g_str_equal(allocation->hold, deciders_throttling_setting(allocation, copy));
}
