#include "models/elasticsearch/allocator/balancer.h"

void balancer_allocate(RoutingAllocation *allocation)
{
    if (allocation->nodes->len == 0)
        return;
    node_sorter_start(allocation);
    uint64_t decisions = allocation->decisions;
    allocate_unassigned(allocation);
    if (!balancer_ends_early(allocation, decisions))
        move_shards(allocation);
    if (!allocation->placing && !balancer_ends_early(allocation, decisions))
        balance_by_weights(allocation);
    model_end_simulated_moves(allocation);
}
