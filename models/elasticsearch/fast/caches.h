/* What fast/ keeps between changes, in arrays of its own by id. ops.c keeps it up to date, as an observer. */
#pragma once

#include "models/elasticsearch/allocator/balancer.h"
#include "sim/util/dirty_set.h"

typedef struct {
    IndexCounts counts; /* count_cache.c's; NULL while the index is not counted */
} IndexCache;

struct Caches {
    uint32_t node_room;
    GArray *indices;       /* IndexCache */
    GArray *counted;       /* the indices that have counts */
    uint32_t next_evicted; /* a position in that */
    size_t most_count_bytes;
    DirtySet dirty_shards; /* of copies */
    DirtySet dirty_nodes;
    GArray *calm_nodes; /* Calm, by node */
    GArray *holdings; /* by node, a sum of hashes: equal on nodes whose counts in the model are equal for every index */
    struct LazySorter *sorter;
    struct KeptBalance *kept; /* NULL until a desired balance is computed, and in a scratch copy */
    struct IndexSpreads *spreads;
};

static inline IndexCache *index_cache(const Caches *caches, DataId index)
{
    return &g_array_index(caches->indices, IndexCache, index);
}

/* count_cache.c */
const IndexCounts *count_cache_get(const RoutingAllocation *allocation, DataId index);
void count_cache_forget(Caches *caches, DataId index);
void count_cache_forget_all(Caches *caches);
/* Replaces the counts that were borrowed from an original by copies. */
void count_cache_unshare(Caches *caches);

/* dirty_nodes.c */
const GArray *dirty_nodes_to_look_at(const RoutingAllocation *allocation);
void dirty_nodes_refresh_cluster_info(RoutingAllocation *allocation);

/* dirty_shards.c */
void dirty_shards_copy_changed(RoutingAllocation *allocation, const ShardRouting *copy);
void dirty_shards_add_index(RoutingAllocation *allocation, DataId index);
/* Whether all of the node's copies must be asked if they may stay. */
bool dirty_shards_cover_node(const RoutingAllocation *allocation, NodeId node);
/* Leaves only the copies that must leave their nodes, or may have to. */
void dirty_shards_prune(RoutingAllocation *allocation);
/* Adds those of the covered nodes, and prunes. False if none is left. */
bool dirty_shards_find(RoutingAllocation *allocation);
void dirty_shards_move(RoutingAllocation *allocation);

/* held_replicas.c */
bool held_replicas_is_known_to_wait(const RoutingAllocation *allocation, RoutingId replica);

/* listing_keys.c: listing_sort_node, for a node that is not in order. */
void listing_keys_sort_node(RoutingAllocation *allocation, NodeId node);

/* postponed_copies.c. The first returns the copies that it has postponed. */
GArray *postponed_copies_allocate_unassigned(RoutingAllocation *allocation);
void postponed_copies_catch_up(RoutingAllocation *allocation, GArray *postponed);

/* settled_indices.c */
void settled_indices_balance_by_weights(RoutingAllocation *allocation);

/* skipped_refreshes.c */
SimTime skipped_refreshes_next_ns(const Allocator *allocator, SimTime next_event_ns);
