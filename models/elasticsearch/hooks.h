/* One more decider, or another weight, from outside the allocator.
 *
 * Nothing is known of what their answers depend on, so the short cuts that need to know are off while they are set.
 */
#pragma once

#include "models/elasticsearch/deciders/deciders.h"

typedef struct {
    NodeId node;
    DataId index;
    int32_t copies, index_copies; /* in the balancer's model */
    float weight;                 /* the allocator's own */
} NodeWeight;

/* Any function may be NULL. */
struct Hooks {
    NodeRule *can_allocate, *can_remain;
    float (*weigh)(const Allocator *allocator, NodeWeight node_weight);
    void *context;
};

/* PolicyType.create, with hooks that outlive the allocator, or NULL. */
Allocator *allocator_new(Cluster *cluster, const Hooks *hooks);

static inline bool hooks_weigh(const Allocator *allocator)
{
    return G_UNLIKELY(allocator->hooks) && allocator->hooks->weigh;
}

static inline bool hooks_evict(const Allocator *allocator)
{
    return G_UNLIKELY(allocator->hooks) && allocator->hooks->can_remain;
}
