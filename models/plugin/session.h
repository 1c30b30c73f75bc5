/* One run of a plug-in: its state, what it can read, and its failure. */
#pragma once

#include "models/cluster/policy.h"
#include "models/cluster/transfer_model.h"
#include "models/plugin/loaded.h"
#include "sim/kernel/random.h"

/* What plugin_attach puts in the place of a scenario's system. */
typedef struct {
    PolicyType type; /* first, so that a cluster's policy_type leads here */
    System system;
    const System *stock;
    const Plugin *plugin;
    const GArray *parameters; /* OwnValue */
} Attachment;

typedef struct Session Session;
struct Session {
    Shardsim api; /* first, so that the plug-in's `sim` leads here */
    Cluster *cluster;
    const Plugin *plugin;
    void *state;
    Random *random;
    GArray *figures; /* OwnValue, as reported so far */
    bool (*is_draining)(const Session *session, NodeId node);
};

static inline const Attachment *attachment_of(const Cluster *cluster)
{
    return (const Attachment *)cluster->policy_type;
}

static inline bool needs_majority(const Cluster *cluster)
{
    const TransferModel *model = cluster->scenario->system->transfer_model;
    return model && model->needs_majority;
}

/* Calls the plug-in's `create`. Requests and timers fail until the owner puts its own functions in `api`. */
void session_open(Session *session, Cluster *cluster, bool (*is_draining)(const Session *, NodeId));
/* Calls the plug-in's `finish`, in which requests and timers fail, and puts its parameters and figures in the record.
 */
void session_conclude(Session *session);
void session_close(Session *session);

/* Ends the run with "PATH: plug-in NAME, at TIME with seed N: " and the text. Only the first failure counts. */
void session_fail(Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The transfer that fills the copy, or ID_NONE. */
TransferId transfer_filling(const Cluster *cluster, const Copy *copy);

/* The body must add no copy and delete none. */
#define EACH_COPY(cluster, shard, name)                                                                                \
    for (const Copy *(name) = copy_or_null(cluster, cluster_shard(cluster, shard)->first_copy); (name);                \
         (name) = copy_or_null(cluster, (name)->next))

static inline const Copy *copy_or_null(const Cluster *cluster, CopyId copy)
{
    return copy == ID_NONE ? NULL : cluster_copy(cluster, copy);
}
