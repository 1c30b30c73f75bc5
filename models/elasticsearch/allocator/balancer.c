#include "models/elasticsearch/allocator/balancer.h"

void balancer_allocate(RoutingAllocation *allocation)
{
    if (allocation->nodes->len == 0)
        return;
    node_sorter_start(allocation);
    allocate_unassigned(allocation);
    move_shards(allocation);
    if (!allocation->placing)
        balance_by_weights(allocation);
    model_end_simulated_moves(allocation);
}
