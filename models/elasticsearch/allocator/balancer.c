#include "models/elasticsearch/allocator/balancer.h"

#include "models/elasticsearch/fast/sorter.h"

void balancer_run(Allocator *allocator)
{
    if (allocator->nodes->len == 0)
        return;
    sorter_start(allocator);
    g_autoptr(GArray) postponed = balancer_allocate_unassigned(allocator);
    if (balancer_find_misplaced(allocator) || (!allocator->placing && deciders_can_rebalance_any(allocator) == YES))
        balancer_place_postponed(allocator, postponed);
    balancer_move_shards(allocator);
    if (!allocator->placing)
        balancer_balance_by_weights(allocator);
    weights_end_simulated_moves(allocator);
}
