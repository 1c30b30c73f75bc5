/* The last desired balance, and what the next computation of it takes over. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

typedef struct {
    ShardId shard;
    NodeId from, to;
} MoveCommand;

/* The result of one computation. Shards past the end of its arrays have none. */
struct Layout {
    GArray *starts; /* by shard, and one more: where its nodes begin */
    GArray *nodes;  /* a shard's are in the order in which they got their copies */
    GArray *quotas; /* by shard: how many copies the reconciler may place; ID_NONE if none was set aside */
};

struct Desired {
    Layout layout;
    GArray *commands;     /* MoveCommand: manual moves that the next computation must keep */
    GArray *first_shards; /* to be resumed before the others, in this order; upstream's is that of a hash table */
    uint64_t clock;       /* stamps the nodes' last_target and last_source */
    bool forgotten;       /* the next computation starts from the routing table alone */
    bool gave_up;
};

static inline bool desired_knows(const Desired *desired, ShardId shard)
{
    return shard < desired->layout.quotas->len;
}

/* Returns how many. */
static inline uint32_t desired_nodes(const Desired *desired, ShardId shard, const NodeId **nodes)
{
    const Layout *layout = &desired->layout;
    if (!desired_knows(desired, shard))
        return 0;
    *nodes = &g_array_index(layout->nodes, NodeId, ids_at(layout->starts, shard));
    return ids_at(layout->starts, shard + 1) - ids_at(layout->starts, shard);
}

static inline bool desired_includes(const Desired *desired, ShardId shard, NodeId node)
{
    const NodeId *nodes = NULL;
    bool found = false;
    for (uint32_t i = desired_nodes(desired, shard, &nodes); i-- > 0;)
        found |= nodes[i] == node;
    return found;
}
