/* What years of replaced nodes and new indices do to a routing table, without playing them through. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Before time 0, with no recovery running: copies trade places at random, wherever the deciders allow. Every node keeps
 * its number of copies, and no index ends less evenly spread, so little is left for the balancer to do. */
void ageing_shuffle(RoutingAllocation *allocation);
