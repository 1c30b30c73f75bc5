/* With as many zones as copies, a well placed peer can move only within its zone. Knowing of each store whether all its
 * peers are so confined spares balance-region the draws towards other zones, which are most of its draws.
 *
 * A zone is a value of the widest of the cluster's location labels.
 */
#pragma once

#include "models/pd/pd.h"

void confinement_follow(Pd *pd, ShardId region);
/* After the rules have been worked out anew. */
void confinement_follow_all(Pd *pd);
