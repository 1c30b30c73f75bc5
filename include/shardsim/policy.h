/* shardsim's plug-in interface. A plug-in is a shared object that defines `shardsim_plugin`; see docs/plugins.md.
 *
 * A built plug-in works with every later shardsim. Structs and lists of constants grow only at their ends, each side
 * says how much of a struct it knows, and SHARDSIM_PLUGIN_VERSION rises with every addition.
 *
 * One process may make many runs, so keep state in what `create` returns, never in globals. Times are seconds,
 * sizes bytes, and loads bytes a second. Texts from shardsim last until the run ends; yours are copied at once.
 */
#ifndef SHARDSIM_POLICY_H
#define SHARDSIM_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SHARDSIM_PLUGIN_VERSION 2

/* Nodes, data sets and shards each count from 0, and no id is used twice. */
typedef uint32_t ShardsimId;
#define SHARDSIM_NONE UINT32_MAX

/* What you can read. It is the truth of this moment. */

typedef struct {
    double now_s;
    uint32_t nodes, shards; /* ids in use, with removed nodes and deleted shards */
    uint32_t transfers;     /* copies being filled */
    bool reads_at_leader;   /* else a shard's serving copies share its reads; each takes all its writes */
    bool needs_majority;    /* a shard has a leader only while most of its copies are up; since version 2 */
} ShardsimCluster;

typedef struct {
    const char *name;
    double capacity_bytes, used_bytes;
    double awaited_bytes; /* what the copies being filled have yet to store */
    double read_bytes_s, write_bytes_s;
    uint32_t serving, leaders, incoming; /* copies */
    bool up, holds_data, draining;
} ShardsimNode;

typedef struct {
    const char *data_name;
    double bytes;                       /* of one copy */
    double read_bytes_s, write_bytes_s; /* that clients offer to the whole shard */
    ShardsimId data;                    /* SHARDSIM_NONE once deleted; it then wants and has no copies */
    uint32_t number;                    /* in its data set */
    ShardsimId leader;                  /* a node, or SHARDSIM_NONE */
    uint32_t wanted, serving, filling;
    uint32_t copies; /* serving, filling and idle */
} ShardsimShard;

/* An idle copy is on a node that is away, or that has come back. */
enum { SHARDSIM_FILLING, SHARDSIM_SERVING, SHARDSIM_IDLE };

typedef struct {
    ShardsimId node;
    uint32_t state;
    ShardsimId replaces; /* for the target of a move: the node that gives its copy up; else SHARDSIM_NONE */
} ShardsimCopy;

/* What a whole policy can ask for. Pass SHARDSIM_NONE for a node that the request does not have. */
enum {
    SHARDSIM_ADD,    /* fill a copy on `to`, or bring its idle one up to date */
    SHARDSIM_MOVE,   /* the same, and then drop the copy on `from` */
    SHARDSIM_DROP,   /* the copy on `from` */
    SHARDSIM_CANCEL, /* the filling of the copy on `to` */
    SHARDSIM_LEAD    /* the copy on `to` becomes the leader */
};

/* One run. An unknown id or an illegal request ends it with an error, once your function has returned. */
typedef struct Shardsim Shardsim;
struct Shardsim {
    /* Call these four through the functions at the end of this file. */
    void (*read_cluster)(Shardsim *sim, ShardsimCluster *into, size_t size);
    void (*read_node)(Shardsim *sim, ShardsimId node, ShardsimNode *into, size_t size);
    void (*read_shard)(Shardsim *sim, ShardsimId shard, ShardsimShard *into, size_t size);
    void (*read_copy)(Shardsim *sim, ShardsimId shard, uint32_t nth, ShardsimCopy *into, size_t size);
    /* NULL if the node lacks the label. */
    const char *(*label)(Shardsim *sim, ShardsimId node, const char *key);
    /* In [0, 1), from the run's seed. */
    double (*random)(Shardsim *sim);

    /* These three are for `on_event` alone. */

    /* Why the request would be illegal, or NULL. */
    const char *(*objection)(Shardsim *sim, uint32_t action, ShardsimId shard, ShardsimId from, ShardsimId to);
    /* Takes effect at once. False if the run has failed. */
    bool (*request)(Shardsim *sim, uint32_t action, ShardsimId shard, ShardsimId from, ShardsimId to,
                    const char *reason);
    /* Replaces the timer of that tag, if any. The delay counts as at least 0.1 s, and INFINITY cancels. With
     * `holds_run` the cluster does not count as settled until it has fired. */
    void (*set_timer)(Shardsim *sim, uint32_t tag, double delay_s, bool holds_run);

    /* Since version 2, and for any of your functions. */

    void *context; /* your ShardsimPlugin's */
    /* The value of a parameter that you declared. A flag is 0 or 1, and a text is NAN. */
    double (*parameter)(Shardsim *sim, const char *name);
    /* The same, as it was written. */
    const char *(*parameter_text)(Shardsim *sim, const char *name);
    /* Sets a figure that you declared. The last value counts. One that is never set, or not finite, is null. */
    void (*report)(Shardsim *sim, const char *name, double value);
    /* Ends the run with this message, once your function has returned. */
    void (*fail)(Shardsim *sim, const char *message);
};

/* What a whole policy is told. Ignore kinds that you do not know. */
enum {
    SHARDSIM_START,
    SHARDSIM_TIMER,            /* tag */
    SHARDSIM_NODE_ADDED,       /* node */
    SHARDSIM_NODE_LOST,        /* node */
    SHARDSIM_NODE_BACK,        /* node */
    SHARDSIM_NODE_CHANGED,     /* node: its labels, speed or free space */
    SHARDSIM_NODE_DRAINING,    /* node */
    SHARDSIM_DATA_CREATED,     /* data */
    SHARDSIM_DATA_DELETED,     /* data */
    SHARDSIM_SETTINGS_CHANGED, /* data, if they are one data set's; shards may want more or fewer copies */
    SHARDSIM_LOAD_CHANGED,
    SHARDSIM_COPY_DONE,  /* shard, node */
    SHARDSIM_COPY_FAILED /* shard, node: the node or the last sender was lost, or the disk is full */
};

typedef struct {
    uint32_t kind;
    ShardsimId node, data, shard; /* SHARDSIM_NONE where they do not apply */
    uint32_t tag;
} ShardsimEvent;

/* What the built-in allocator asks. Counts and lists follow its plan, which runs ahead of what is true. */

typedef struct {
    ShardsimId shard, node;
    ShardsimId from; /* where the copy is; SHARDSIM_NONE if it is unassigned */
    uint32_t other_count;
    const ShardsimId *others; /* the nodes of the shard's other copies; valid during the call */
    bool primary;
} ShardsimQuestion;

typedef struct {
    double stock_weight;
    const char *data_name;
    ShardsimId node, data;
    uint32_t copies, data_copies; /* on the node: in all, and of this data set */
} ShardsimWeighing;

/* What you declare. A name is up to 64 of a-z, 0-9 and _, and starts with a letter. */

/* How a value is written and shown. A figure can be of any unit but the last two. */
enum {
    SHARDSIM_NUMBER,
    SHARDSIM_COUNT,   /* as a parameter, a whole number from 0 */
    SHARDSIM_BYTES,   /* 10gb */
    SHARDSIM_SECONDS, /* 90s, 10m */
    SHARDSIM_RATE,    /* 40mb/s */
    SHARDSIM_SHARE,   /* 0.85, 85% */
    SHARDSIM_FLAG,    /* true, false */
    SHARDSIM_TEXT
};

/* Set with --set policy.NAME=VALUE. */
typedef struct {
    const char *name;
    uint32_t unit;
    const char *fallback; /* the default, written as a user would */
    double least, most;   /* a `most` of 0 is no upper limit, and if both are 0 there is no lower one either */
} ShardsimParameter;

/* The results have it as figures.NAME. */
typedef struct {
    const char *name;
    uint32_t unit;
} ShardsimFigure;

typedef struct {
    uint32_t version, size; /* write SHARDSIM_PLUGIN_HEAD */
    const char *name;

    /* Optional. What `create` returns is the `state` of this run. */
    void *(*create)(Shardsim *sim);
    void (*destroy)(void *state);

    /* Either a whole policy, which hears of one event at a time, after it has happened... */
    void (*on_event)(Shardsim *sim, void *state, const ShardsimEvent *event);

    /* ...or any of these, for the allocator of Elasticsearch and OpenSearch. How often they are called, and in which
     * order, must not change their answers. A decider returns NULL for yes, or its reason for no. */
    const char *(*can_allocate)(Shardsim *sim, void *state, const ShardsimQuestion *question);
    const char *(*can_remain)(Shardsim *sim, void *state, const ShardsimQuestion *question);
    /* Copies go from heavy nodes to light ones. One more copy should add about 1. */
    double (*weight)(Shardsim *sim, void *state, const ShardsimWeighing *weighing);

    /* Since version 2, and all optional. */

    void *context; /* handed back as `sim->context`, for a plug-in that is built in memory */
    /* Each list has up to 64 rows, and then one whose name is NULL. */
    const ShardsimParameter *parameters;
    const ShardsimFigure *figures;
    /* For a whole policy: where a shard lies at time 0. Write `count` different data nodes, the leader first, or
     * SHARDSIM_NONE for a copy that is missing. It is called after `create` and before SHARDSIM_START, in the order of
     * ids, for each shard without a `placement`. Those with one, and those placed so far, can be read. */
    void (*place)(Shardsim *sim, void *state, ShardsimId shard, ShardsimId *nodes, uint32_t count);
    /* Called as the run ends, to report figures. */
    void (*finish)(Shardsim *sim, void *state);
} ShardsimPlugin;

#define SHARDSIM_PLUGIN_HEAD .version = SHARDSIM_PLUGIN_VERSION, .size = sizeof(ShardsimPlugin)

extern __attribute__((visibility("default"))) const ShardsimPlugin shardsim_plugin;

static inline ShardsimCluster shardsim_cluster(Shardsim *sim)
{
    ShardsimCluster view;
    sim->read_cluster(sim, &view, sizeof view);
    return view;
}

static inline ShardsimNode shardsim_node(Shardsim *sim, ShardsimId node)
{
    ShardsimNode view;
    sim->read_node(sim, node, &view, sizeof view);
    return view;
}

static inline ShardsimShard shardsim_shard(Shardsim *sim, ShardsimId shard)
{
    ShardsimShard view;
    sim->read_shard(sim, shard, &view, sizeof view);
    return view;
}

/* `nth` is below the shard's `copies`. A request may change their order. */
static inline ShardsimCopy shardsim_copy(Shardsim *sim, ShardsimId shard, uint32_t nth)
{
    ShardsimCopy view;
    sim->read_copy(sim, shard, nth, &view, sizeof view);
    return view;
}

#ifdef __cplusplus
}
#endif

#endif
