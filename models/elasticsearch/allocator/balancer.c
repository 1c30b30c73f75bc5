#include "models/elasticsearch/allocator/balancer.h"

#include "models/elasticsearch/fast/sorter.h"

void balancer_run(Allocator *allocator)
{
    if (allocator->nodes->len == 0)
        return;
    sorter_start(allocator);
    g_autoptr(GArray) postponed = balancer_place_unassigned(allocator);
    if (balancer_find_misplaced(allocator) || (!allocator->placing && deciders_can_rebalance_any(allocator) == YES))
        balancer_place_postponed(allocator, postponed);
    balancer_move_misplaced(allocator);
    if (!allocator->placing)
        balancer_rebalance(allocator);
    weights_end_pretences(allocator);
}
