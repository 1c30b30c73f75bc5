/* What deciders and the balancer work on (RoutingAllocation): the routing table, the settings and the cluster info.
 *
 * Nodes, indices and shards have the cluster's ids. Everything here reads; mutable.h is for those who write.
 * Mirrors OpenSearch 2.19 and 3.5 to 3.9, and Elasticsearch 7.17 and 8.17 to 9.5.
 */
#pragma once

#include "models/elasticsearch/ops.h"
#include "models/elasticsearch/settings/kinds.h"
#include "sim/kernel/random.h"
#include "sim/util/ids.h"

typedef uint32_t RoutingId;
typedef struct BalancerModel BalancerModel;
typedef struct Commits Commits;
typedef struct Desired Desired;

/* What sets one system apart from the others. */
typedef struct {
    bool is_opensearch;

    /* Deciders. */
    bool counts_missing_label;        /* for awareness, "no value" is a value */
    bool has_tier_filters;            /* `_tier` is a key of allocation filters */
    bool parallel_relocations;        /* several copies of a shard may be rebalanced at once */
    bool awareness_spares_expanded;   /* it does not bind an index that auto-expands to all nodes */
    bool rebalances_frozen_apart;     /* moves from frozen-only nodes have a limit of their own */
    bool replacement_ends_when_empty; /* the new node takes any copy once the old one has none left */
    bool tiers_skip_removed;          /* a node that is marked for removal does not keep its tier alive */
    bool limits_by_pool;              /* warm nodes and their indices have limits on copies of their own */

    /* Disks. */
    bool watermarks_on_single_node;  /* without a setting that says so */
    bool charges_finished_moves;     /* the computation first corrects the disks for copies started since the refresh */
    bool low_mark_on_raw_free;       /* the monitor leaves reservations out at the low watermark */
    bool watermarks_on_warm_nodes;   /* they apply to the data that a warm node's cache stands for */
    bool caps_headroom;              /* max_headroom limits the free space that a watermark asks for */
    bool always_expects_relocations; /* whatever disk.include_relocations says */
    bool expects_rebuilds;           /* and not only relocations, of the recoveries begun since the last refresh */
    bool replica_size_from_primary;  /* if the cluster info saw no replica */
    bool info_outlives_role;         /* the cluster info still knows a copy that has since started or been promoted */

    /* Allocators. */
    int primary_penalty;             /* 0: a setting gives it */
    double least_threshold;          /* a lower balance.threshold counts as this */
    bool weighs_load_and_bytes;      /* as well as counts of copies */
    bool adds_index_term_last;       /* to a weight, which then rounds differently */
    bool throttled_move_is_progress; /* rebalancing goes on from it as from a move that began */
    bool gateway_keeps_order;        /* it does not shuffle an index's unassigned copies */
    bool resumed_copy_is_empty;      /* if the computation puts back a copy of unknown size */
    bool one_change_per_round;       /* of the computation: its pass over unassigned copies, or one move */
    bool commands_end_at_once;       /* in the computation, a manual move is over before the first round */

    /* Flushes. */
    bool caps_translog_by_disk; /* a shard flushes at 1% of its primary's disk, if that is below its threshold */
    bool flushes_by_timer;      /* a commit that is too old is replaced even while no write comes */

    /* The master. */
    bool promotes_oldest_version;      /* of the replicas, and not the newest */
    bool has_default_delay;            /* a cluster setting gives the delay of an index that has none */
    bool counts_failed_relocations;    /* towards index.allocation.max_retries */
    bool join_resets_failures;         /* those counts start again when a node joins */
    bool marker_resets_failures;       /* or when one is marked for removal, or loses that mark */
    bool resets_failed_moves_alone;    /* even if no copy that has failed is unassigned */
    bool tells_restart_from_removal;   /* otherwise a node that leaves with any shutdown marker is restarting */
    bool always_expands_to_least;      /* auto_expand_replicas sets its lower bound even with too few nodes */
    bool default_tier_despite_filters; /* an index that is made with a filter still gets a tier preference */
    bool forecasts_at_rollover;        /* the new index's size and write load */

    const AllocatorOps *ops;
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
    bool search_only;          /* a search replica */
    bool mounted, remote_pool; /* as its index is */
    bool empty_store;          /* a primary that has never started */
    bool first_copy;           /* of a new index */
    bool delayed;
    bool listed;    /* in the list `unassigned`, which outlives the slot's reuse */
    bool held_back; /* in this reroute: upstream's ignored copies */
    uint32_t failures;
    NodeId last_node; /* that it was lost with, or failed on */
    SimTime unassigned_ns;
    uint64_t queued;      /* orders the unassigned copies of a shard: the first to be so is the first served */
    uint32_t info_number; /* the number of the cluster info in force when it last changed state or role */
    uint32_t reserved_in; /* the number of the last cluster info in which it held a reservation */
    uint64_t arrival;     /* if it came to its node in this reroute or computation, when; else 0 */

    /* While initializing. */
    NodeId sender;
    TransferId transfer;
    bool recovered;     /* and waiting for the master to start it */
    bool by_operations; /* it needs no files */
    bool fetches;       /* what it lacks comes from the repository */
    double replayed_to; /* the shard's written bytes that it has or is being sent; INFINITY once replaying */
} ShardRouting;

/* One shard's copies. */
typedef struct {
    RoutingId first, primary; /* of a relocating primary, the source */
    NodeId last_primary;
    uint32_t turn; /* Elasticsearch 7 lists an index's shards in a hash order. All 0, for by number, but in lockstep */
    uint32_t last_departure; /* see departures.h */
} ShardRoutingTable;

typedef struct {
    IndexSettings settings;
    bool frozen;           /* before time 0: it stays where the scenario put it */
    bool made_with_filter; /* so that it has no default tier */
    IndexKind kind;
    uint32_t shards, copies;
    uint32_t search_copies; /* among `copies` */
    ShardId first_shard;
    uint64_t hash;
    SimTime created_ns, rolled_ns; /* the latter is SIM_NEVER until a newer index takes its writes */
    double size_forecast, load_forecast;
    uint32_t earlier_gap; /* the latest index of its stream before it is at least so many ids lower */
} IndexMetadata;

typedef struct {
    bool known;    /* it answered */
    bool is_cache; /* meant to be full, so the monitor passes it over */
    double total_bytes, free_bytes, reserved_bytes;
    double next_free_bytes;        /* while the desired balance is computed: what its next round will see */
    ShareOrBytes low, high, flood; /* the watermarks for a disk of this size */
} DiskUsage;

typedef struct {
    bool present; /* a data node that the master counts as in the cluster */
    bool drained, leaves_when_empty;
    NodeKind kind;
    bool rebalanced_apart; /* frozen-only, under rebalances_frozen_apart */
    uint64_t id, hash;     /* upstream sorts nodes by the one, and its tables list them by the other */
    GArray *routings;      /* RoutingId */
    bool routings_in_order;
    uint32_t listings;                       /* how often they have been put in order */
    GArray *busy;                            /* those that are initializing or relocating */
    int32_t copies, primaries;               /* without those relocating away */
    int32_t remote_copies, remote_primaries; /* those of them that are of the remote pool */
    int32_t first_copies;                    /* at time 0 */
    int32_t incoming, outgoing, opening_primaries, new_incoming, new_outgoing;
    LinkId limiter, replayer;
    LinkId restorer; /* LINK_NONE until it first fetches */
    Timer removal;
    uint64_t last_target, last_source; /* the reconciler's; 0: never */

    /* Worked out from settings and labels by node_attributes_refresh. */
    const char *host;
    double version;
    int shutdown;
    NodeId replacement, replaces;

    DiskUsage disk;
    uint32_t left_in; /* the number of a cluster info that saw its disk before it left; else ID_NONE */
    bool over_a_mark;
    uint8_t worst_mark; /* that the user has been told of */
} RoutingNode;

typedef struct {
    const char *label;
    uint32_t *value_of; /* by node; ID_NONE without the label */
    uint32_t values[2]; /* among ordinary nodes, and among search nodes */
} Awareness;

/* A shard's sizes as the cluster info of that number saw them. */
typedef struct {
    uint32_t info_number;
    double primary_bytes, replica_bytes;
    bool primary_is_empty, replica_is_empty; /* in a computation: a size of 0 is known, not missing */
} ShardSizes;

typedef struct {
    ShardId shard;
    NodeId node;
    uint32_t earlier; /* the position of the shard's departure before this one, or ID_NONE */
} Departure;

/* The master's last look at the disks, which are kept with their nodes. Read it through cluster_info.h. */
typedef struct {
    uint32_t number; /* counts refreshes */
    SimTime taken_ns;
    DiskUsage mean;     /* stands in for a node that did not answer; not `known` if none did */
    GArray *sizes;      /* ShardSizes */
    GArray *departures; /* Departure; a scratch copy borrows them */
} ClusterInfo;

/* The nodes that pass the allocation filters and data tiers. Read it through filter.h. */
typedef struct {
    bool *by_cluster;    /* by node */
    GPtrArray *by_index; /* each by node, or NULL if all pass */
    bool all_by_cluster;

    GHashTable *by_description; /* owns the items of `by_index` */
} AdmittedNodes;

/* A node on which a recovery of the shard has just failed. The next reroute leaves it out. */
typedef struct {
    ShardId shard;
    NodeId node;
} IgnoredNode;

struct RoutingAllocation {
    Cluster *cluster;
    const Profile *profile;
    const AllocatorOps *ops;
    Extension extension;
    const RoutingObserver *rule_observer, *cache_observer;
    ClusterSettings settings;
    Random *random;
    ClusterInfo info;

    /* Each is closed to the folders below its owner's. */
    BalancerModel *model;
    Desired *desired;
    Commits *commits; /* a scratch copy borrows them */
    Caches *caches;   /* NULL under the plain rule */

    const RoutingAllocation *original; /* of a scratch copy */
    bool is_scratch;                   /* see simulation.h */
    bool simulates;                    /* a scratch copy in which the desired balance is being computed */

    GArray *routing_nodes, *indices, *shard_tables, *routings, *free_routings;
    RoutingId first_own_routing; /* a scratch copy that is kept leaves the slots below this to its original */
    uint32_t node_room;          /* the length of every array by node */
    GArray *nodes;               /* the nodes that are present, in hash order */
    GArray *index_order;         /* the indices that exist, in hash order */
    int64_t wanted_copies, wanted_primaries;

    GArray *unassigned; /* may still list copies that have been placed; see listing_unassigned */
    bool unassigned_in_order;
    GArray *recovered;     /* copies to start */
    GArray *ignored_nodes; /* IgnoredNode */
    int32_t relocations, inactive, inactive_primaries;
    int32_t frozen_relocations; /* those that leave a node that is rebalanced apart */
    bool unassigned_drained;    /* the balancer or the reconciler has taken them off upstream's list */

    bool attributes_stale;
    GArray *awareness; /* Awareness */
    AdmittedNodes admitted;
    bool has_versions, has_shutdowns, has_tiered_nodes, has_nodes_apart, may_auto_expand;
    bool has_warm_nodes, has_other_kinds; /* ever; the latter for any node or index that is not ordinary */
    LinkId repository;                    /* LINK_NONE until the first fetch */

    GArray *arrived;        /* the copies that have an `arrival` */
    uint64_t arrivals;      /* stamps copies; 0 between reroutes */
    uint64_t decisions;     /* counts changes to the routing table */
    const char *hold;       /* the setting that made a copy wait in this reroute */
    bool rebalance_was_cut; /* by the limit on concurrent moves, when it last ran */
    bool placing;           /* before time 0: indices are still being made, and nothing is rebalanced */
};

static inline const RoutingNode *routing_node_at(const RoutingAllocation *allocation, NodeId node)
{
    return &g_array_index(allocation->routing_nodes, RoutingNode, node);
}

static inline const IndexMetadata *index_at(const RoutingAllocation *allocation, DataId index)
{
    return &g_array_index(allocation->indices, IndexMetadata, index);
}

static inline const ShardRoutingTable *shard_table_at(const RoutingAllocation *allocation, ShardId shard)
{
    return &g_array_index(allocation->shard_tables, ShardRoutingTable, shard);
}

static inline const ShardRouting *routing_at(const RoutingAllocation *allocation, RoutingId id)
{
    return &g_array_index(allocation->routings, ShardRouting, id);
}

static inline RoutingId routing_id(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return (RoutingId)(copy - routing_at(allocation, 0));
}

/* NULL past the end of a shard's list. */
static inline const ShardRouting *routing_or_null(const RoutingAllocation *allocation, RoutingId id)
{
    return id == ID_NONE ? NULL : routing_at(allocation, id);
}

/* The body must add no copy and free none. */
#define EACH_ROUTING(allocation, shard_id, name)                                                                       \
    for (const ShardRouting *(name) = routing_or_null(allocation, shard_table_at(allocation, shard_id)->first);        \
         (name); (name) = routing_or_null(allocation, (name)->next))

static inline bool routing_is_active(const ShardRouting *copy)
{
    return copy->state == STARTED || copy->state == RELOCATING;
}

static inline bool routing_is_relocation_target(const ShardRouting *copy)
{
    return copy->state == INITIALIZING && copy->partner != ID_NONE;
}

/* Of an initializing copy: whether its files are new to its node. */
static inline bool routing_brings_files(const ShardRouting *copy)
{
    return copy->sender != copy->node || copy->mounted || copy->search_only;
}

/* To begin a sentence with. */
static inline const char *routing_role(const ShardRouting *copy)
{
    return copy->primary ? "The primary" : copy->search_only ? "A search replica" : "A replica";
}

/* Whether an unassigned primary needs no node that has its data. */
static inline bool routing_is_restorable(const RoutingAllocation *allocation, const ShardRouting *primary)
{
    const IndexMetadata *index = index_at(allocation, primary->index);
    return primary->empty_store || primary->mounted || (index->kind.remote_store && index->settings.auto_restore);
}

static inline const ShardRouting *primary_of(const RoutingAllocation *allocation, ShardId shard)
{
    return routing_at(allocation, shard_table_at(allocation, shard)->primary);
}

/* The node that would need a free slot to send the copy, or ID_NONE. */
static inline NodeId routing_sender(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    const ShardRouting *primary = primary_of(allocation, copy->shard);
    return routing_is_active(primary) && !copy->search_only ? primary->node : ID_NONE;
}

static inline const char *node_name(const RoutingAllocation *allocation, NodeId node)
{
    return cluster_node(allocation->cluster, node)->name;
}

static inline const IndexCounts *index_counts(const RoutingAllocation *allocation, DataId index)
{
    return allocation->ops->index_counts(allocation, index);
}

/* How long its replicas wait for a lost node. */
static inline SimTime index_delay_ns(const RoutingAllocation *allocation, DataId index)
{
    SimTime own_ns = index_at(allocation, index)->settings.delay_ns;
    if (own_ns != SETTING_UNSET)
        return own_ns;
    return allocation->profile->has_default_delay ? allocation->settings.default_delay_ns : SIM_MINUTE;
}

/* Some versions let such an index ignore awareness and hosts. */
static inline bool index_is_everywhere(const RoutingAllocation *allocation, DataId index)
{
    const AutoExpand *range = index_at(allocation, index)->settings.auto_expand;
    return range && range->most == INT_MAX;
}
