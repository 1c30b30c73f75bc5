/* What fast/ keeps between changes, in arrays of its own by id. ops.c keeps it up to date, as an observer. */
#pragma once

#include "models/elasticsearch/allocator/balancer.h"
#include "sim/util/dirty_set.h"

typedef struct {
    DirtySet nodes;       /* those that were over a limit at the last look, or have changed since */
    uint32_t info_number; /* at that look; 0 if all nodes need another */
    int64_t wanted_copies;
} RestlessNodes;

/* Indices that have counts. Once they fill their room, each new one takes the place of the oldest. */
typedef struct {
    GArray *indices;
    uint32_t oldest; /* a position in that */
    size_t most_bytes;
} CountRing;

enum { QUICK_TO_COUNT, SLOW_TO_COUNT, COUNT_RINGS };

struct Caches {
    uint32_t node_room;
    GArray *counts; /* IndexCounts, by index; NULL arrays while it is not counted */
    CountRing count_rings[COUNT_RINGS];
    DirtySet dirty_shards; /* of copies */
    GArray *leavers;       /* Leaver */
    GArray *listing_keys;  /* uint32_t, by copy; 0 if unknown */
    GArray *unmet_rules;   /* uint8_t, by index: one more than the rules by which it has not arrived, or 0 */
    DirtySet dirty_nodes;
    RestlessNodes restless;
    GArray *calm_nodes; /* Calm, by node */
    GArray *holdings; /* by node, a sum of hashes: equal on nodes whose counts in the model are equal for every index */
    struct LazySorter *sorter;
    struct Takers *takers;
    struct KeptBalance *kept; /* NULL until a desired balance is computed, and in a scratch copy */
    struct IndexSpreads *spreads;
};

static inline IndexCounts *cached_counts(const Caches *caches, DataId index)
{
    return &g_array_index(caches->counts, IndexCounts, index);
}

static inline bool rebalancing_may_follow(const RoutingAllocation *allocation)
{
    return !allocation->placing && deciders_can_rebalance_any(allocation) == YES;
}

/* awaited_indices.c */
bool awaited_indices_has_arrived(const RoutingAllocation *allocation, DataId index, unsigned rules);
void awaited_indices_forget(const Caches *caches, DataId index);

/* count_cache.c */
/* It begins empty, with as much room as that of the original, which may be NULL. */
void count_cache_init(Caches *caches, const Caches *original);
void count_cache_clear(Caches *caches);
const IndexCounts *count_cache_get(const RoutingAllocation *allocation, DataId index);
void count_cache_forget(Caches *caches, DataId index);
void count_cache_forget_all(Caches *caches);

/* dirty_nodes.c */
const GArray *dirty_nodes_to_look_at(const RoutingAllocation *allocation);
void dirty_nodes_refresh_cluster_info(RoutingAllocation *allocation);

/* dirty_shards.c */
void dirty_shards_copy_changed(RoutingAllocation *allocation, const ShardRouting *copy);
void dirty_shards_add_index(RoutingAllocation *allocation, DataId index);
/* Whether all of the node's copies must be asked if they may stay. */
bool dirty_shards_cover_node(const RoutingAllocation *allocation, NodeId node);
void dirty_shards_add_covered_nodes(RoutingAllocation *allocation);
/* Whether the copy must leave its node, or may have to before the phase is over. */
bool dirty_shards_may_have_to_leave(const RoutingAllocation *allocation, const ShardRouting *copy);

/* held_replicas.c */
bool held_replicas_is_known_to_wait(const RoutingAllocation *allocation, RoutingId replica);

/* leaver_moves.c */
void leaver_moves_make(RoutingAllocation *allocation);

/* listing_keys.c. The first is listing_sort_node, for a node that is not in order. */
void listing_keys_sort_node(RoutingAllocation *allocation, NodeId node);
void listing_keys_forget(const Caches *caches, RoutingId copy);
void listing_keys_forget_all(RoutingAllocation *allocation);

/* postponed_copies.c. The first returns the copies that it has postponed. */
GArray *postponed_copies_allocate_unassigned(RoutingAllocation *allocation);
void postponed_copies_catch_up(RoutingAllocation *allocation, GArray *postponed);

/* restless_nodes.c. The second returns the nodes that dirty_shards_cover_node is true of. */
void restless_nodes_add_shard(const RoutingAllocation *allocation, ShardId shard);
const GArray *restless_nodes_over_limit(const RoutingAllocation *allocation);

/* settled_indices.c */
void settled_indices_balance_by_weights(RoutingAllocation *allocation);

/* skipped_refreshes.c */
SimTime skipped_refreshes_next_ns(const Allocator *allocator, SimTime next_event_ns);
