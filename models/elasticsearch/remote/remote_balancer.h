/* OpenSearch's balancer for searchable snapshots on warm nodes (RemoteShardsBalancer, 3.5). It uses no weights: it
 * deals copies out in turn, and evens out the nodes' counts of primaries. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* After the weight balancer, which leaves these copies alone. */
void remote_balancer_allocate(RoutingAllocation *allocation);
