/* The host's transfers, and what follows from a shard's gaining or losing a copy. */
#pragma once

#include "models/cluster/cluster.h"
#include "models/plugin/news.h"

static inline bool copy_is(const Cluster *cluster, ShardId shard, NodeId node, CopyState state)
{
    const Copy *copy = copy_on(cluster, shard, node);
    return copy && copy->state == state;
}

/* `leaving` is ID_NONE unless this is a move. */
void copying_begin(PolicyPlugin *host, ShardId shard, NodeId leaving, NodeId to, const char *reason);
/* The node has a copy, which is not filling. */
void copying_delete(PolicyPlugin *host, ShardId shard, NodeId node);
/* Gives the shard a leader if it can have one, mends or fails its transfers, and deletes the copies it cannot need. */
void copying_review(PolicyPlugin *host, ShardId shard);
void copying_review_node(PolicyPlugin *host, NodeId node);

/* For PolicyType. */
void copying_stage_done(void *policy, TransferId id);
void copying_failed(void *policy, TransferId id);
