/* The last desired balance, and what the next computation of it takes over. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

typedef struct {
    ShardId shard;
    NodeId from, to;
} MoveCommand;

typedef struct {
    union {
        ShardId shard; /* in the result of a computation */
        uint32_t room; /* for nodes, in the layout that is kept */
    };
    uint32_t first, count; /* its nodes, in the order in which they got their copies */
    uint32_t quota;        /* how many copies the reconciler may place; ID_NONE if none was set aside */
} DesiredShard;

/* Where shards should be. */
struct Layout {
    GArray *shards; /* DesiredShard */
    GArray *nodes;
};

struct Desired {
    Layout layout;        /* by shard. Those past its end have no result */
    GArray *commands;     /* MoveCommand: manual moves that the next computation must keep */
    GArray *first_shards; /* to be resumed before the others, in this order; upstream's is that of a hash table */
    uint64_t clock;       /* stamps the nodes' last_target and last_source */
    bool forgotten;       /* the next computation starts from the routing table alone */
    bool gave_up;
};

static inline bool desired_knows(const Desired *desired, ShardId shard)
{
    return shard < desired->layout.shards->len;
}

static inline const DesiredShard *desired_shard(const Desired *desired, ShardId shard)
{
    return &g_array_index(desired->layout.shards, DesiredShard, shard);
}

/* Returns how many. */
static inline uint32_t desired_nodes(const Desired *desired, ShardId shard, const NodeId **nodes)
{
    if (!desired_knows(desired, shard))
        return 0;
    *nodes = &g_array_index(desired->layout.nodes, NodeId, desired_shard(desired, shard)->first);
    return desired_shard(desired, shard)->count;
}

static inline bool desired_includes(const Desired *desired, ShardId shard, NodeId node)
{
    const NodeId *nodes = NULL;
    bool found = false;
    for (uint32_t i = desired_nodes(desired, shard, &nodes); i-- > 0;)
        found |= nodes[i] == node;
    return found;
}

/* A started copy that is not on a desired node. */
static inline bool desired_is_stray(const Desired *desired, const ShardRouting *copy)
{
    return copy->state == STARTED && desired_knows(desired, copy->shard) &&
           !desired_includes(desired, copy->shard, copy->node);
}
