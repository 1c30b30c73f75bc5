/* Elasticsearch's desired balance (DesiredBalanceShardsAllocator): a computation says where every shard should end
 * up, and a reconciler moves towards that. The computation takes no time here.
 */
#pragma once

#include "models/elasticsearch/info/desired.h"

Desired *desired_new(void);
void desired_free(Desired *desired);
/* As after the election of a new master: no result, and no memory of whose turn it is. */
void desired_forget(RoutingAllocation *allocation);
/* The next computation starts from the routing table alone. The last result holds until then. */
void desired_reset(RoutingAllocation *allocation);

void desired_balance_allocate(RoutingAllocation *allocation);
/* For AllocatorOps. */
void desired_balance_compute(RoutingAllocation *allocation, Layout *result);
/* The steps of it that fast/ calls too. `scratch` has resumed the last result; see resume.h for `released`. */
void desired_balance_converge(RoutingAllocation *scratch, const GArray *released);
void desired_balance_read_shard(RoutingAllocation *scratch, ShardId shard, Layout *result);
