#include "models/elasticsearch/balancer.h"

#include "models/elasticsearch/sorter.h"

void balancer_run(Allocator *allocator)
{
    if (allocator->nodes->len == 0)
        return;
    sorter_start(allocator);
    balancer_place_unassigned(allocator);
    balancer_move_misplaced(allocator);
    if (!allocator->placing)
        balancer_rebalance(allocator);
    weights_end_pretences(allocator);
}
