/* The occasions on which the master decides where copies go, and a way to have someone else decide or check. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

typedef enum { OCCASION_REROUTE, OCCASION_NODE_LEFT, OCCASION_MOVE, OCCASION_REPLICAS } OccasionKind;

typedef struct Occasion Occasion;
struct Occasion {
    OccasionKind kind;
    void (*decide_natively)(Allocator *allocator, const Occasion *occasion);
    NodeId node; /* that left, or that a copy is to leave */
    NodeId to;
    ShardId shard;
    GString *refusal; /* of a move; it stays empty if the move is made */
    DataId index;
    uint32_t copies; /* that each shard of the index is to have */
};

struct Authority {
    void (*decide)(Authority *authority, Allocator *allocator, const Occasion *occasion);
};

static inline void authority_decide(Allocator *allocator, const Occasion *occasion)
{
    Authority *authority = allocator->profile->authority;
    if (authority)
        authority->decide(authority, allocator, occasion);
    else
        occasion->decide_natively(allocator, occasion);
}
