#include "models/elasticsearch/master/monitor.h"
#include "tests/elasticsearch/plain.h"

void plain_look_ahead(void *policy, SimTime next_ns)
{
    Allocator *allocator = policy;
    if (monitor_next_tick_ns(allocator) <= next_ns)
        queue_schedule(allocator->cluster->queue, monitor_next_tick_ns(allocator), monitor_tick, allocator, 0);
}
