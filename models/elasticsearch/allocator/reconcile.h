/* The reconciler of desired_balance.h (DesiredBalanceReconciler). It uses no weights, and acts only on a YES. */
#pragma once

#include "models/elasticsearch/info/desired.h"

void reconcile(RoutingAllocation *allocation);
/* For AllocatorOps: its second part, which moves the started copies that are not on a desired node. */
void reconcile_move_strays(RoutingAllocation *allocation);
/* One pass of that over the copies in `found`: for those that may not stay, or else for balance. */
void reconcile_visit_strays(RoutingAllocation *allocation, const GArray *found, bool forced);
