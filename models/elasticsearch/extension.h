/* All that plug-ins and the bridge to upstream see of the allocator: they can add a decider or a weight, read the
 * master's state, and decide in its place. Nodes, indices and shards have the cluster's ids.
 */
#pragma once

#include "models/cluster/cluster.h"

typedef struct Allocator Allocator;

typedef struct {
    ShardId shard;
    bool primary;
    NodeId node, from;    /* `from` is ID_NONE for an unassigned copy */
    const GArray *others; /* the nodes of the shard's other copies; for one that is relocating, its target */
} DeciderQuestion;

typedef struct {
    NodeId node;
    DataId index;
    int32_t copies, index_copies; /* in the balancer's model */
    float weight;                 /* the allocator's own */
} NodeWeight;

typedef enum { REQUEST_REROUTE, REQUEST_NODE_LEFT, REQUEST_MOVE, REQUEST_REPLICAS } AllocationRequestKind;

/* The master is about to decide where copies go. */
typedef struct AllocationRequest AllocationRequest;
struct AllocationRequest {
    AllocationRequestKind kind;
    void (*decide_natively)(Allocator *allocator, const AllocationRequest *request);
    NodeId node, to; /* the first has left, or is the one that a copy is to leave */
    ShardId shard;
    GString *refusal; /* of a move; it stays empty if the move is made */
    DataId index;
    uint32_t copies; /* that each shard of the index is to have */
};

/* Calls the request's decide_natively, or extension_apply. */
typedef void ExternalAllocator(void *context, Allocator *allocator, const AllocationRequest *request);

/* Any function may be NULL. Nothing is known of what they read, so the short cuts that need to know are off. */
typedef struct {
    /* A false answer appends its reason to `why`, unless that is NULL. */
    bool (*can_allocate)(void *context, const DeciderQuestion *question, GString *why);
    bool (*can_remain)(void *context, const DeciderQuestion *question, GString *why);
    float (*weigh)(void *context, NodeWeight own);
    ExternalAllocator *decide;
    bool unshuffled; /* for lockstep, where upstream's shuffles are off too */
    void *context;
} Extension;

/* For PolicyType.create. The allocator is the `policy` of the type's other functions. */
Allocator *allocator_new(Cluster *cluster, Extension extension);
void *extension_context(const Allocator *allocator);

/* The master's state. Sizes and disks are those of its last cluster info. */

typedef struct {
    const Cluster *cluster;
    uint32_t nodes, indices; /* one more than the highest id that it has known */
    uint32_t term;           /* counts masters: a new one has the routing table alone to go by */
    bool placing;            /* before time 0: indices are still being made, and nothing is rebalanced */
    bool is_opensearch, unshuffled;
} ExportedMaster;

typedef struct {
    uint64_t id;
    bool present, drained, has_disk;
    bool frozen_only; /* and the version rebalances such nodes apart */
    double version;   /* it only orders the nodes */
    double total_bytes, free_bytes, reserved_bytes;
    /* Its shutdown marker. `shutdown` is the type, or NULL; each of the others is NULL unless the type takes it. */
    const char *shutdown, *replacement;
    const SimTime *restart_delay_ns;
} ExportedNode;

typedef struct {
    ShardId first_shard;
    uint32_t shards, copies; /* no shards: the index does not exist */
    bool frozen, in_snapshot, rolled;
    double write_load, size_forecast;
} ExportedIndex;

typedef struct {
    uint32_t id;         /* ID_NONE for a copy that upstream has made anew */
    NodeId node;         /* or ID_NONE */
    bool seen, reserved; /* by the cluster info */
} CopyLocation;

/* A row of upstream's routing table, in which a relocation is one row. */
typedef struct {
    ShardId shard;
    CopyLocation at, target;
    const char *state, *reason; /* upstream's words */
    bool primary, active, delayed, empty;
    uint32_t failures;
    SimTime unassigned_ns;
    NodeId last_node;
    const char *why; /* for extension_apply: why it must leave its node, or NULL */
} CopyRow;

/* What a node's disk offers a recovery. */
typedef struct {
    NodeId node;
    bool in_sync, was_primary, same_files, leased;
    double missed_bytes;
} StoreRow;

typedef struct {
    double primary_bytes, replica_bytes;
    GArray *copies;        /* CopyRow, with the unassigned ones in the order in which they are served */
    GArray *stores;        /* StoreRow; NULL if every copy is active */
    GArray *ignored_nodes; /* on which a recovery has just failed */
    GArray *desired_nodes;
    GArray *departed_nodes; /* on which the cluster info saw a copy that has since gone */
} ExportedShard;

ExportedMaster extension_master(const Allocator *allocator);
/* False, with the error, if a node or an index is of a kind that the rest of this header cannot describe. */
bool extension_can_export(const Allocator *allocator, GError **error);
ExportedNode extension_node(const Allocator *allocator, NodeId node);
ExportedIndex extension_index(const Allocator *allocator, DataId index);
ExportedShard extension_shard(const Allocator *allocator, ShardId shard);
void exported_shard_clear(ExportedShard *shard);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExportedShard, exported_shard_clear)
bool extension_is_drained(const Allocator *allocator, NodeId node);
bool extension_tiers_admit(const Allocator *allocator, DataId index, NodeId node);
/* Upstream's text for a value. The caller frees it. */
char *extension_setting_text(const SettingValue *value);

/* Changes the routing table into `rows` of CopyRow, in which a shard's follow each other. `copies` is by index. */
void extension_apply(Allocator *allocator, const AllocationRequest *request, GArray *rows, const uint32_t *copies);

/* Lists of ids, in the orders of upstream's hash tables, which break ties. */
typedef struct {
    const GArray *nodes, *indices;
    const GArray *listed_shards;  /* version 7's, in their index */
    const GArray *resumed_shards; /* version 8's, in its computation of the desired balance */
} TieOrders;

void extension_adopt_orders(Allocator *allocator, TieOrders orders);
