/* The elected master, which owns the routing allocation. Other blocks, and the folders below this one, cannot see into
 * it. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* See monitor.h. */
typedef struct {
    SimTime last_tick_ns, last_action_ns;
    uint64_t disk_changes, decisions; /* as they stood at the last look */
    bool due, wants_reroute, floods, owes_reroute, tried, blocks_creation;
    uint32_t blocked_indices;
} Monitor;

struct Allocator {
    RoutingAllocation allocation;
    Monitor monitor;
    Timer task, delay_timer;
    void (*run_task)(void *allocator, uint32_t unused); /* reroute_task */
    uint32_t term;                                      /* counts masters: a new one has the table alone to go by */
    uint32_t batches_left;                              /* see shard_state.h */
    bool has_had_drains;
};

/* For PolicyType. extension.h has allocator_new. */
void allocator_free(void *policy);

static inline RoutingAllocation *allocation_of(void *policy)
{
    return &((Allocator *)policy)->allocation;
}

static inline void allocator_decide(Allocator *allocator, const AllocationRequest *request)
{
    const Extension *extension = &allocator->allocation.extension;
    if (extension->decide)
        extension->decide(extension->context, allocator, request);
    else
        request->decide_natively(allocator, request);
}

/* RerouteService: requests made at one instant merge into one reroute, after the copies that have recovered are
 * started. */
static inline void reroute_soon(Allocator *allocator)
{
    EventQueue *queue = allocator->allocation.cluster->queue;
    if (queue_due(queue, allocator->task) == SIM_NEVER)
        allocator->task = queue_schedule(queue, queue_now(queue), allocator->run_task, allocator, 0);
}
