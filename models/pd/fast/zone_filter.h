/* With as many zones as copies, a well placed peer can move only within its zone. Knowing of each store whether all its
 * peers are so confined spares balance-region the draws towards other zones, which are most of its draws.
 *
 * A zone is a value of the widest of the cluster's location labels.
 */
#pragma once

#include "models/pd/core/pd.h"

void zone_filter_follow(Pd *pd, ShardId region);
/* It is being removed. */
void zone_filter_drop(const Pd *pd, Peer *peer);
/* After the rules have been worked out anew. */
void zone_filter_follow_all(Pd *pd);

/* Whether no rule of any table matches both stores. */
bool zone_filter_by_rules(const Pd *pd, NodeId source, NodeId target);

/* True only if no peer on the source may move to the target. */
static inline bool zone_filter_separates(const Pd *pd, NodeId source, NodeId target)
{
    if (pd->zone_filter_stale || pd->profile->never_rests)
        return false;
    return store_at(pd, source)->roaming_peers == 0 ? store_at(pd, source)->zone != store_at(pd, target)->zone
                                                    : zone_filter_by_rules(pd, source, target);
}
