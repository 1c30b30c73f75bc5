/* What a lifecycle asks of the routing table. Both are PolicyType's. */
#pragma once

#include "models/cluster/cluster.h"

bool placement_has_arrived(void *policy, DataId index, unsigned rules);
bool placement_may_mount(const Cluster *cluster, SettingList settings);
NodeId placement_gathering_node(void *policy, DataId index, GString *refusal);
