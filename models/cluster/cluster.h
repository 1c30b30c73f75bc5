/* What is true of the simulated cluster. This header only reads it.
 *
 * The lists grow, so hold ids across calls, not pointers. A policy acts through actions.h.
 */
#pragma once

#include "models/cluster/watch.h"
#include "models/record/record.h"
#include "models/scenario/scenario.h"
#include "sim/bandwidth/bandwidth.h"
#include "sim/kernel/queue.h"

typedef uint32_t NodeId, DataId, ShardId, CopyId, TransferId, UplinkId;
#define ID_NONE UINT32_MAX

typedef struct Cluster Cluster;
typedef struct PolicyType PolicyType;
typedef struct Recorder Recorder;
typedef struct Watermarks Watermarks;
typedef struct Utilization Utilization;
typedef struct Latency Latency;
typedef struct Bounds Bounds;
typedef struct LoadCurves LoadCurves;
typedef struct Lifecycles Lifecycles;
typedef struct Faults Faults;
typedef struct Cycle Cycle;
typedef struct ClusterObserver ClusterObserver;

/* The link kinds of the hardware. A policy's own limiters follow. */
enum { LIMIT_DISK, LIMIT_NIC, LIMIT_UPLINK };

/* One direction of a disk, NIC or uplink. Its link has the capacity that clients leave over. */
typedef struct {
    LinkId link;
    double speed_bytes_s;
    double client_bytes_s;
} Channel;

enum { DISK_READ, DISK_WRITE, NIC_IN, NIC_OUT, NODE_CHANNELS };

typedef struct {
    uint32_t level; /* an index into the scenario's uplinks */
    const char *value;
    Channel in, out;
} Uplink;

typedef enum { NODE_UP, NODE_PARTITIONED, NODE_DOWN, NODE_REMOVED } NodeState;

typedef struct {
    const char *name;
    const NodeSpec *spec;
    SettingList settings; /* its own: the entry's, with what events have set since */
    GArray *labels;       /* Label; equal texts are one pointer */
    uint32_t tier;        /* an index into the record's; RECORD_NONE unless it holds data */
    bool takes_reads;     /* all of them, of the shards that it serves, with others like it */
    NodeState state;
    uint32_t crashes, partitions; /* outages under way, which may overlap */
    bool gone_for_good;

    Channel channels[NODE_CHANNELS];
    UplinkId uplinks[SCENARIO_MAX_UPLINKS];
    double read_bytes_s, write_bytes_s; /* client load served */

    /* Shards take shard_bytes + growth_bytes_s x (time - since_ns), besides what is arriving. */
    double shard_bytes, growth_bytes_s;
    SimTime since_ns;
    double other_bytes;
    double reserve_bytes; /* writes stop when no more than this is free */
    bool disk_full, dirty;
    Timer disk_timer;

    FlowId merge_flow; /* of the force merge that is under way, or FLOW_NONE */
    double merge_bytes;

    GArray *copies;   /* CopyId, in no order */
    GArray *incoming; /* TransferId */
    uint32_t serving, leaders;
    double sent_bytes, received_bytes; /* by stages that have ended */
} Node;

typedef struct {
    double read_bytes_s, write_bytes_s;
    double growth_bytes_s; /* the part of the writes that stays */
} Load;

static inline bool load_equals(Load a, Load b)
{
    return a.read_bytes_s == b.read_bytes_s && a.write_bytes_s == b.write_bytes_s &&
           a.growth_bytes_s == b.growth_bytes_s;
}

/* How a storage engine turns writes into disk space and traffic. All zeros: no overhead. */
typedef struct {
    bool keeps_old_versions;    /* what a write replaces stays on disk, as waste */
    double overhead;            /* more waste, per byte written */
    double most_waste;          /* the share of a shard's bytes past which merges reclaim waste as it comes */
    double merge_amplification; /* bytes that merges read and write again per byte written */
} Storage;

/* What a repository, which is outside the cluster and never fails, holds of a data set. */
typedef enum {
    BACKING_NONE,
    BACKING_STORE,    /* all that is written to it */
    BACKING_SNAPSHOT, /* all of it, from before it was made; it takes no writes */
    BACKING_CACHED,   /* the same, and its copies take no disk of their own */
} Backing;

typedef struct {
    const char *name;
    const DataSpec *spec;
    const DataSpec *origin; /* the entry of its stream, or else the one that it comes from */
    GArray *shards;         /* ShardId by number; ID_NONE once merged away */
    ShardId last_shard;     /* holds the highest keys */
    Storage storage;
    Backing backing;
    double request_bytes;
    uint64_t shard_changes; /* counts every change of what decides a shard's load or growth */
    bool rolls_over;        /* as part of a data stream, and not behind an alias */
    bool write_blocked, read_only, deleted;
    bool starting;   /* it is so new that requests wait for its shards */
    bool has_source; /* a lifecycle has made it of another, which takes the requests until it has started */
} DataSet;

typedef struct {
    DataId data; /* ID_NONE once deleted or merged away */
    uint32_t number;
    NodeId leader; /* ID_NONE: it takes no reads and no writes */
    CopyId first_copy;
    uint16_t wanted, serving;
    uint16_t unborn;  /* a new data set's first copies, which do not count as missing */
    uint16_t warming; /* copies of a snapshot that are being downloaded, and can be searched meanwhile */
    bool has_data;    /* a copy has served */
    bool writable;
    bool was_short : 1, thinned : 1;     /* at some time: a copy was missing or rebuilt; one was no longer wanted */
    bool data_lost : 1, quorum_lost : 1; /* for good, as loss.c found */
    uint32_t last_vacated;               /* in the cluster's `vacated`, or ID_NONE */

    /* As of since_ns, before compression. */
    double live_bytes, waste_bytes, written_bytes;
    SimTime since_ns;
    double waste_bytes_s;
    Timer waste_timer;
    double compression;
    double key_share;
    Load offered;
} Shard;

/* A node that an original copy of a shard has left. */
typedef struct {
    NodeId node;
    uint32_t earlier; /* of the same shard, or ID_NONE */
} Vacated;

/* Of a shard. It is only a guess at the room to reserve. */
enum { USUAL_COPIES = 3 };

/* Only a serving copy takes reads and writes, and its node is up. An idle one is bytes on a disk. */
typedef enum { COPY_FILLING, COPY_SERVING, COPY_IDLE } CopyState;

typedef struct {
    ShardId shard; /* ID_NONE in a free slot */
    NodeId node;
    CopyId next;
    uint32_t place;      /* in its node's list */
    double held_bytes;   /* on disk, unless it serves */
    double written_mark; /* the shard's written_bytes when the copy last started or stopped serving */
    SimTime idle_since_ns;
    NodeId clone_of; /* the node whose files it copied, if no write has come between */
    uint8_t state;   /* CopyState */
    bool complete;   /* it has served, so that held_bytes are a whole shard */
    bool original;   /* on a node of the shard's first placement */
    uint8_t marks;   /* the policy's own; cleared when the copy serves */
} Copy;

typedef enum {
    PURPOSE_MOVE,
    PURPOSE_REBUILD,
    PURPOSE_FIRST_COPY, /* of a new data set */
    PURPOSE_CATCH_UP,   /* of a copy that the node still has */
} Purpose;

typedef struct {
    ShardId shard;
    NodeId sender; /* the same as `to`, if nothing is sent */
    NodeId to;
    NodeId leaving; /* for a move: the node that gives the copy up */
    Purpose purpose;
    const char *reason; /* from log_reason */
    uint32_t owner;     /* the policy's own */
} TransferPlan;

enum {
    STAGE_READS = 1,    /* the sender's disk */
    STAGE_SENDS = 2,    /* both NICs and the uplinks between */
    STAGE_WRITES = 4,   /* the receiver's disk */
    STAGE_STORES = 8,   /* and the bytes take up space there */
    STAGE_FETCHES = 16, /* the receiver's NIC, from the repository */
};

/* Waits, then moves its bytes. It does not end while either node is out of reach. */
typedef struct {
    SimTime delay_ns;
    double bytes;
    unsigned path;
    LinkId limiters[3]; /* the sender's first, and the receiver's last */
    size_t limiter_count;
} Stage;

typedef struct {
    TransferPlan plan; /* shard is ID_NONE in a free slot */
    SimTime start_ns;
    double sent_bytes, stored_bytes; /* by stages that have ended */
    Stage stage;
    FlowId flow;
    Timer timer;
    bool awaits_contact;
} Transfer;

/* The shards that were lost in one instant: how many, and the first few. */
enum { LOSSES_NAMED = 8 };
typedef struct {
    uint32_t count;
    struct {
        DataId data;
        uint32_t number;
    } named[LOSSES_NAMED];
} Losses;

struct Cluster {
    const Scenario *scenario;
    uint64_t seed;
    EventQueue *queue;
    Bandwidth *bandwidth;
    Record *record;
    ClusterObserver *observers;    /* rows of functions: for each change, those before the first NULL */
    const struct Witness *witness; /* or NULL */
    Recorder *recorder;
    Watermarks *watermarks;
    Utilization *utilization;
    Latency *latency;
    Bounds *bounds;
    LoadCurves *load_curves;
    Lifecycles *lifecycles;
    Faults *faults;
    Cycle *cycle;
    const PolicyType *policy_type;
    void *policy;
    bool begun;  /* false while the data is being placed, before time 0 */
    bool closed; /* the record is complete, and the run goes on only to learn its outcome */
    bool keeps_history;
    unsigned caveats; /* a bit for each that the log has given */

    GError *failure; /* a policy sets it to end the run with that error */
    RunWatch watch;

    GArray *nodes, *uplinks, *data, *shards, *copies, *transfers;
    GArray *free_copies, *free_transfers;
    GArray *dirty_nodes, *nearly_full_nodes;
    GArray *pins;           /* load that no split divides */
    GArray *alike_shards;   /* by data set: the cache of fast/alike_shards.h */
    GArray *loss_suspects;  /* shards to judge at the end of this instant */
    GArray *vacated;        /* Vacated */
    GPtrArray *merges;      /* by node: the shards that wait for a force merge */
    GHashTable *uplink_ids; /* by level and value */
    bool uplinks_dirty;
    Losses data_losses, quorum_losses; /* of this instant, not yet in the log */

    uint32_t open_transfers, merging_nodes;
    uint64_t transfers_opened;
    double fetched_bytes; /* from the repository, by stages that have ended */
    uint64_t missing_copies, unavailable_shards;
    uint64_t lost_copies;         /* the missing copies of shards that are beyond repair */
    double refused_bytes_s;       /* client load on shards that have no leader or take no writes */
    double uplink_excess_bytes_s; /* replicated writes beyond the uplinks' speed */
    uint32_t write_blocks;        /* blocked data sets and full disks */
    uint64_t disk_changes;        /* counts every change of a disk's use but steady growth */
};

/* Asks the watch. Once this is false, the run has failed, and its state does not matter. */
static inline bool cluster_goes_on(Cluster *cluster)
{
    if (cluster->watch.goes_on && !cluster->failure && !cluster->watch.goes_on(cluster->watch.context))
        g_set_error(&cluster->failure, G_FILE_ERROR, G_FILE_ERROR_INTR, "cancelled");
    return !cluster->failure;
}

static inline SimTime cluster_now(const Cluster *cluster)
{
    return queue_now(cluster->queue);
}

static inline const Node *cluster_node(const Cluster *cluster, NodeId node)
{
    return &g_array_index(cluster->nodes, Node, node);
}

static inline const Uplink *cluster_uplink(const Cluster *cluster, UplinkId uplink)
{
    return &g_array_index(cluster->uplinks, Uplink, uplink);
}

static inline const DataSet *cluster_data(const Cluster *cluster, DataId data)
{
    return &g_array_index(cluster->data, DataSet, data);
}

static inline const Shard *cluster_shard(const Cluster *cluster, ShardId shard)
{
    return &g_array_index(cluster->shards, Shard, shard);
}

static inline const Copy *cluster_copy(const Cluster *cluster, CopyId copy)
{
    return &g_array_index(cluster->copies, Copy, copy);
}

static inline const Transfer *cluster_transfer(const Cluster *cluster, TransferId transfer)
{
    return &g_array_index(cluster->transfers, Transfer, transfer);
}

/* ID_NONE if there is none. */
NodeId node_named(const Cluster *cluster, const char *name);

static inline bool node_is_up(const Cluster *cluster, NodeId node)
{
    return cluster_node(cluster, node)->state == NODE_UP;
}

/* NULL if the node lacks the label. */
const char *node_label(const Node *node, const char *key);
/* Its `host` label, or its name. */
const char *node_host(const Node *node);
/* The label's value, where every node has a `host`. */
const char *node_value(const Node *node, const char *key);

/* Every name that a node of the scenario could give its tier, ending with NULL. The texts are the scenario's. */
GPtrArray *tiers_possible(const Scenario *scenario);

double disk_used(const Cluster *cluster, NodeId id);
/* If only its shards' growth goes on until then. */
double disk_used_at(const Cluster *cluster, NodeId id, SimTime at_ns);
double disk_free(const Cluster *cluster, NodeId id);
/* The growth of its shards and what is arriving, as of the last solve. */
double disk_fill_rate(const Cluster *cluster, NodeId id);

/* The nodes that the scenario places the shard on, PLACEMENT_NULL among them. Returns how many; 0 without a placement.
 */
uint32_t data_placement_row(const Cluster *cluster, ShardId id, const uint32_t **nodes);

/* Live data, before compression. */
double shard_live_bytes(const Cluster *cluster, ShardId id);
/* What a serving copy takes on disk. */
double shard_disk_bytes(const Cluster *cluster, ShardId id);
double shard_disk_growth(const Shard *shard);
/* All that was written to it since it was made. */
double shard_written_bytes(const Cluster *cluster, ShardId id);
/* The part of the offered load that it takes. */
Load shard_load(const Shard *shard);

/* The part of a shard's load that falls on one key or one end of it, so that no split divides it. */
Load workload_pinned(const Cluster *cluster, ShardId shard);
/* The part of that which hot_keys events put there. */
Load workload_hot_keys(const Cluster *cluster, ShardId shard);

/* The one that has moved most while the cluster made no progress; ID_NONE if there are no shards. */
ShardId cluster_most_restless_shard(const Cluster *cluster);

/* NULL if the node has none. */
const Copy *copy_on(const Cluster *cluster, ShardId shard, NodeId node);
/* Bytes written to the shard since the copy stopped serving. */
double copy_missed_bytes(const Cluster *cluster, const Copy *copy);

/* What its stage has yet to put on the disk, even while that has not begun to flow. */
double transfer_unstored_bytes(const Cluster *cluster, TransferId id);
