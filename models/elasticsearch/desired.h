/* Elasticsearch 8's desired balance (DesiredBalanceShardsAllocator): a computation says where every shard should end
 * up, and a reconciler moves towards that. The computation takes no time here.
 */
#pragma once

#include "models/elasticsearch/allocator.h"

typedef struct {
    ShardId shard;
    NodeId from, to;
} MoveCommand;

struct Desired {
    GArray *starts; /* by shard, and one more: where its nodes begin. Shards past the end have no result yet */
    GArray *nodes;
    GArray *commands; /* MoveCommand: manual moves that the next computation must keep */
    uint64_t clock;   /* stamps the members' last_target and last_source */
    bool gave_up;
};

Desired *desired_new(void);
void desired_free(Desired *desired);
void desired_forget(Desired *desired);

/* Returns how many. */
static inline uint32_t desired_nodes(const Desired *desired, ShardId shard, const NodeId **nodes)
{
    if (shard + 1 >= desired->starts->len)
        return 0;
    *nodes = &g_array_index(desired->nodes, NodeId, ids_at(desired->starts, shard));
    return ids_at(desired->starts, shard + 1) - ids_at(desired->starts, shard);
}

bool desired_includes(const Desired *desired, ShardId shard, NodeId node);

/* For Profile.balance. */
void desired_run(Allocator *allocator);
void desired_compute(Allocator *allocator);
void desired_reconcile(Allocator *allocator);
