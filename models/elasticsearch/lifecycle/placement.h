/* What a lifecycle asks of the routing table. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* For PolicyType. */
bool placement_has_arrived(void *policy, DataId index, unsigned rules);
bool placement_may_mount(const Cluster *cluster, SettingList settings);
NodeId placement_gathering_node(void *policy, DataId index, GString *refusal);

/* For AllocatorOps: whether all of the index's copies have started on nodes that those rules admit. */
bool placement_is_complete(const RoutingAllocation *allocation, DataId id, unsigned rules);
