/* The occasions on which the master decides where copies go, and a way to have someone else decide or check. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

typedef enum { REQUEST_REROUTE, REQUEST_NODE_LEFT, REQUEST_MOVE, REQUEST_REPLICAS } AllocationRequestKind;

typedef struct AllocationRequest AllocationRequest;
struct AllocationRequest {
    AllocationRequestKind kind;
    void (*decide_natively)(Allocator *allocator, const AllocationRequest *request);
    NodeId node; /* that left, or that a copy is to leave */
    NodeId to;
    ShardId shard;
    GString *refusal; /* of a move; it stays empty if the move is made */
    DataId index;
    uint32_t copies; /* that each shard of the index is to have */
};

struct ExternalAllocator {
    void (*decide)(ExternalAllocator *external, Allocator *allocator, const AllocationRequest *request);
};

static inline void external_allocator_decide(Allocator *allocator, const AllocationRequest *request)
{
    ExternalAllocator *external = allocator->profile->external;
    if (external)
        external->decide(external, allocator, request);
    else
        request->decide_natively(allocator, request);
}
