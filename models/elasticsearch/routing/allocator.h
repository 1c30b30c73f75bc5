/* What the elected master knows: its routing table, its nodes and its last look at their disks.
 *
 * Nodes, indices and shards have the cluster's ids. Mirrors RoutingNodes and ClusterInfo of OpenSearch 2.19 and 3.5
 * and of Elasticsearch 7.17 and 8.17.
 */
#pragma once

#include "models/cluster/cluster.h"
#include "models/elasticsearch/settings/settings.h"
#include "sim/kernel/random.h"
#include "sim/util/ids.h"

typedef uint32_t RoutingId;
typedef struct Allocator Allocator;
typedef struct ExternalAllocator ExternalAllocator;
typedef struct AllocatorBalancer AllocatorBalancer;
typedef struct CountCache CountCache;
typedef struct Desired Desired;
typedef struct Hooks Hooks;
typedef struct RoutingObserver RoutingObserver;

/* What sets one system apart from the others. */
typedef struct {
    bool is_opensearch;

    /* Deciders. */
    bool counts_missing_label; /* for awareness, "no value" is a value */
    bool has_tier_filters;     /* `_tier` is a key of allocation filters */
    bool parallel_relocations; /* several copies of a shard may be rebalanced at once */

    /* Disks. */
    bool low_mark_on_raw_free;       /* the monitor leaves reservations out at the low watermark */
    bool caps_headroom;              /* max_headroom limits the free space that a watermark asks for */
    bool always_expects_relocations; /* whatever disk.include_relocations says */
    bool expects_rebuilds;           /* and not only relocations, of the recoveries begun since the refresh */
    bool replica_size_from_primary;  /* if the refresh saw no replica */
    bool info_outlives_role;         /* a refresh still knows a copy that has since started or been promoted */

    /* Allocators. */
    int primary_penalty;             /* 0: a setting gives it */
    double least_threshold;          /* a lower balance.threshold counts as this */
    bool weighs_load_and_bytes;      /* as well as counts of copies */
    bool throttled_move_is_progress; /* rebalancing goes on from it as from a move that began */
    bool gateway_keeps_order;        /* it does not shuffle an index's unassigned copies */

    /* The master. */
    bool counts_failed_relocations;    /* towards index.allocation.max_retries */
    bool join_resets_failures;         /* those counts start again when a node joins */
    bool tells_restart_from_removal;   /* otherwise a node that leaves with any shutdown marker is restarting */
    bool always_expands_to_least;      /* auto_expand_replicas sets its lower bound even with too few nodes */
    bool default_tier_despite_filters; /* an index that is made with a filter still gets a tier preference */
    bool forecasts_at_rollover;        /* the new index's size and write load */

    /* The last step of a reroute: place what is left, move what must leave, rebalance. */
    void (*balance)(Allocator *allocator);
    ExternalAllocator *external; /* NULL unless upstream's own code takes part in the run */
    bool unshuffled;             /* in lockstep, where upstream's shuffles are off too */
} Profile;

typedef enum { UNASSIGNED, INITIALIZING, STARTED, RELOCATING, FREE_ROUTING } RoutingState;

typedef enum {
    INDEX_CREATED,
    REPLICA_ADDED,
    NODE_LEFT,
    NODE_RESTARTING,
    PRIMARY_FAILED,
    ALLOCATION_FAILED,
    REALLOCATED_REPLICA,
    NOT_UNASSIGNED
} UnassignedReason;

/* One row of the routing table. A relocation is two: the RELOCATING source and its INITIALIZING partner. */
typedef struct {
    ShardId shard;
    DataId index;
    uint32_t number;
    NodeId node;
    RoutingId partner;
    RoutingId next;    /* in its shard */
    uint32_t position; /* in its node's list */
    uint8_t state;     /* RoutingState */
    uint8_t reason;    /* UnassignedReason */
    bool primary;
    bool empty_store; /* a primary that has never started */
    bool first_copy;  /* of a new index */
    bool delayed;
    bool listed, dirty; /* in the allocator's lists of those names; they outlive the slot's reuse */
    bool held_back;     /* in this reroute */
    NodeId model_node;  /* in this reroute: where it was placed in the model alone */
    uint32_t failures;
    NodeId last_node; /* that it was lost with, or failed on */
    SimTime unassigned_ns;
    uint64_t queued;      /* orders the unassigned copies of a shard: the first to be so is the first served */
    uint32_t info_number; /* the number of the refresh in force when it last changed state or role */
    uint32_t reserved_in; /* the number of the last refresh in which it held a reservation */
    uint64_t arrival;     /* if it came to its node in this reroute or computation, when; else 0 */

    /* While initializing. */
    NodeId sender;
    TransferId transfer;
    bool recovered;     /* and waiting for the master to start it */
    bool by_operations; /* it needs no files */
    double replayed_to; /* the shard's written bytes that it has or is being sent; INFINITY once replaying */
} ShardRouting;

/* One shard's copies. */
typedef struct {
    RoutingId first, primary; /* of a relocating primary, the source */
    NodeId last_primary;
    uint32_t turn; /* Elasticsearch 7 lists an index's shards in a hash order. All 0, for by number, but in lockstep */
    /* Its sizes as refresh number `info_number` saw them, noted before its first change since. */
    uint32_t info_number;
    double primary_bytes, replica_bytes;
} ShardRoutingTable;

typedef struct {
    IndexSettings settings;
    bool frozen;           /* before time 0: it stays where the scenario put it */
    bool made_with_filter; /* so that it has no default tier */
    uint32_t shards, copies;
    ShardId first_shard;
    uint64_t fingerprint; /* what each of its copies adds to a node's `holdings` */
    uint64_t hash;
    SimTime created_ns, rolled_ns; /* the latter is SIM_NEVER until a newer index takes its writes */
    double size_forecast, load_forecast;
    bool *admits; /* by node: passes the index's filters and tiers; NULL if all do */
} IndexMetadata;

typedef struct {
    bool known; /* it answered */
    double total_bytes, free_bytes, reserved_bytes;
    double next_free_bytes;        /* while the desired balance is computed: what its next round will see */
    ShareOrBytes low, high, flood; /* the watermarks for a disk of this size */
} DiskUsage;

typedef struct {
    bool present; /* a data node that the master counts as in the cluster */
    bool drained, leaves_when_empty;
    uint64_t id, hash; /* upstream sorts nodes by the one, and its tables list them by the other */
    GArray *routings;  /* RoutingId */
    bool routings_in_order;
    bool dirty_nodes;          /* in the allocator's list of that name */
    GArray *busy;              /* those that are initializing or relocating */
    int32_t copies, primaries; /* without those relocating away */
    int32_t first_copies;      /* at time 0 */
    int32_t incoming, outgoing, opening_primaries, new_incoming, new_outgoing;
    uint64_t holdings; /* a sum of hashes: equal on nodes whose counts in the model are equal for every index */
    LinkId limiter, replayer;
    Timer removal;
    uint64_t last_target, last_source; /* the reconciler's; 0: never */

    /* Worked out from settings and labels by node_attributes_refresh. */
    bool admits;
    const char *host;
    double version;
    int shutdown;
    NodeId replacement, replaces;

    DiskUsage disk;
    uint32_t answered; /* the number of the last refresh that saw its disk */
    bool over_a_mark;
    uint8_t worst_mark; /* that the user has been told of */
} RoutingNode;

typedef struct {
    const char *label;
    uint32_t *value_of; /* by node; ID_NONE without the label */
    uint32_t values;
} Awareness;

typedef struct {
    uint32_t number;
    SimTime taken_ns, last_tick_ns, last_action_ns;
    DiskUsage mean;                   /* stands in for a node that did not answer; not `known` if none did */
    uint64_t disk_changes, decisions; /* as they stood at the last look */
    bool due, wants_reroute, floods, owes_reroute, tried, blocks_creation;
    uint32_t blocked_indices;
} Monitor;

/* A node on which a recovery of the shard has just failed. The next reroute leaves it out. */
typedef struct {
    ShardId shard;
    NodeId node;
} IgnoredNode;

struct Allocator {
    Cluster *cluster;
    const Profile *profile;
    const Hooks *hooks; /* or NULL */
    const RoutingObserver *observers;
    size_t observer_count;
    ClusterSettings settings;
    Random *random;
    AllocatorBalancer *balancer;
    CountCache *counts;
    Desired *desired;
    const Allocator *original; /* of a scratch copy */
    bool is_scratch;           /* see scratch.h */
    bool simulates;            /* a scratch copy in which the desired balance is being computed */

    GArray *routing_nodes, *indices, *shard_tables, *routings, *free_routings;
    uint32_t node_room;  /* the length of every array by node */
    GArray *nodes;       /* the nodes that are present, in hash order */
    GArray *dirty_nodes; /* while `placing`: see nodes_to_look_at */
    GArray *index_order; /* the indices that exist, in hash order */
    int64_t wanted_copies, wanted_primaries;

    GArray *unassigned; /* may still list copies that have been placed; see listing_unassigned */
    bool unassigned_in_order;
    GArray *dirty_shards;  /* every copy that a rule about its shard or index might want off its node */
    GArray *recovered;     /* copies to start */
    uint32_t batches_left; /* see reports.h */
    GArray *ignored_nodes; /* IgnoredNode */
    int32_t relocations, inactive, inactive_primaries;

    bool attributes_stale;
    GArray *awareness; /* Awareness */
    bool has_versions, has_shutdowns, has_tiered_nodes, all_admit, may_auto_expand;

    Monitor monitor;
    Timer task, delay_timer;
    uint32_t term;          /* counts masters: a new one has the table alone to go by */
    uint64_t arrivals;      /* stamps copies; 0 between reroutes */
    uint64_t decisions;     /* counts changes to the routing table */
    const char *hold;       /* the setting that made a copy wait in this reroute */
    bool rebalance_was_cut; /* by the limit on concurrent moves, when it last ran */
    bool placing;           /* before time 0: indices are still being made, and nothing is rebalanced */
};

static inline RoutingNode *routing_node_at(const Allocator *allocator, NodeId node)
{
    return &g_array_index(allocator->routing_nodes, RoutingNode, node);
}

static inline IndexMetadata *index_at(const Allocator *allocator, DataId index)
{
    return &g_array_index(allocator->indices, IndexMetadata, index);
}

static inline ShardRoutingTable *shard_table_at(const Allocator *allocator, ShardId shard)
{
    return &g_array_index(allocator->shard_tables, ShardRoutingTable, shard);
}

static inline ShardRouting *routing_at(const Allocator *allocator, RoutingId copy)
{
    return &g_array_index(allocator->routings, ShardRouting, copy);
}

static inline RoutingId routing_id(const Allocator *allocator, const ShardRouting *copy)
{
    return (RoutingId)(copy - routing_at(allocator, 0));
}

/* NULL past the end of a shard's list. */
static inline ShardRouting *routing_or_null(const Allocator *allocator, RoutingId copy)
{
    return copy == ID_NONE ? NULL : routing_at(allocator, copy);
}

/* The body must add no copy and free none. */
#define EACH_ROUTING(allocator, shard_id, name)                                                                        \
    for (ShardRouting * (name) = routing_or_null(allocator, shard_table_at(allocator, shard_id)->first); (name);       \
         (name) = routing_or_null(allocator, (name)->next))

static inline bool routing_is_active(const ShardRouting *copy)
{
    return copy->state == STARTED || copy->state == RELOCATING;
}

static inline bool routing_is_relocation_target(const ShardRouting *copy)
{
    return copy->state == INITIALIZING && copy->partner != ID_NONE;
}

/* To begin a sentence with. */
static inline const char *routing_role(const ShardRouting *copy)
{
    return copy->primary ? "The primary" : "A replica";
}

static inline ShardRouting *primary_of(const Allocator *allocator, ShardId shard)
{
    return routing_at(allocator, shard_table_at(allocator, shard)->primary);
}

static inline const char *node_name(const Allocator *allocator, NodeId node)
{
    return cluster_node(allocator->cluster, node)->name;
}

/* While indices are placed no time passes, so a node can be passed over unless its copies have changed since the last
 * refresh, or it is busy or pressed. */
static inline const GArray *nodes_to_look_at(const Allocator *allocator)
{
    return allocator->placing ? allocator->dirty_nodes : allocator->nodes;
}

static inline void node_mark_dirty(Allocator *allocator, NodeId node)
{
    if (!allocator->placing || routing_node_at(allocator, node)->dirty_nodes)
        return;
    routing_node_at(allocator, node)->dirty_nodes = true;
    ids_add(allocator->dirty_nodes, node);
}

/* Elasticsearch lets such an index ignore awareness and hosts. */
static inline bool index_is_everywhere(const Allocator *allocator, DataId index)
{
    const AutoExpand *range =
        allocator->profile->is_opensearch ? NULL : index_at(allocator, index)->settings.auto_expand;
    return range && range->most == INT_MAX;
}
