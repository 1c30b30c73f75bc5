/* What settings and labels say of each node, worked out once per change so that the deciders only look it up. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Does nothing unless `attributes_stale` is set.  */
void node_attributes_refresh(RoutingAllocation *allocation);
/* The index's own settings have changed. */
void node_attributes_refresh_index(RoutingAllocation *allocation, DataId index);
void node_attributes_clear(RoutingAllocation *allocation);
