/* Indices in the routing table: made, changed and deleted. The functions that take a `policy` are PolicyType's. */
#pragma once

#include "models/elasticsearch/master/allocator.h"

/* The index exists, with its settings, but has no copies yet. */
void indices_register(RoutingAllocation *allocation, DataId index);
/* Sets the copies that each shard should have, and leaves the routing table as it is. */
void indices_want_copies(RoutingAllocation *allocation, DataId index, uint32_t copies);
/* Adds unassigned copies until each shard has as many as it should. */
void indices_fill(RoutingAllocation *allocation, DataId index, UnassignedReason reason);
/* Tells the cluster how the index's writes turn into segments. */
void indices_set_storage(RoutingAllocation *allocation, DataId index);
/* Puts on the blocks that the index was made with. The disk monitor owns the flood stage's from then on. */
void indices_start_blocked(Allocator *allocator, DataId index);
/* Has each index with auto_expand_replicas follow the nodes. */
void indices_auto_expand(RoutingAllocation *allocation);
void index_clear(void *index);

bool indices_may_create(void *policy, const DataSpec *spec, GString *refusal);
bool indices_may_set(void *policy, const GArray *indices, SettingList values, GString *refusal);
void indices_created(void *policy, DataId index);
void indices_deleting(void *policy, DataId index);
void indices_set(void *policy, DataId index, SettingList values);
