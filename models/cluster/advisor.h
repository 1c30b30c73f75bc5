/* What a system can tell the search for a remedy: which settings might help, and where a copy may be moved.
 *
 * An advisor only proposes, and each proposal is then simulated. It must never propose to give up safety: copies,
 * awareness, isolation or free space. It is asked when a run is over, and changes nothing.
 */
#pragma once

#include "models/cluster/cluster.h"

/* What is wrong, as the failed expect lines tell it. */
enum {
    SYMPTOM_STUCK = 1 << 0, /* a copy has no place, or cannot leave */
    SYMPTOM_SLOW = 1 << 1,
    SYMPTOM_CHURN = 1 << 2,  /* too much is copied */
    SYMPTOM_STRAIN = 1 << 3, /* copying slows the clients */
    SYMPTOM_FULL = 1 << 4,
    SYMPTOM_UNEVEN_DISKS = 1 << 5,
    SYMPTOM_UNEVEN_COPIES = 1 << 6,
    SYMPTOM_UNEVEN_LEADERS = 1 << 7,
    SYMPTOM_UNEVEN_LOAD = 1 << 8,
    SYMPTOM_UNEVEN = SYMPTOM_UNEVEN_DISKS | SYMPTOM_UNEVEN_COPIES | SYMPTOM_UNEVEN_LEADERS | SYMPTOM_UNEVEN_LOAD,
};

enum { MOST_PROPOSED_VALUES = 8 };

typedef struct {
    const char *key;
    const char *values[MOST_PROPOSED_VALUES + 1]; /* the mildest first; ends with NULL */
    const char *why;                              /* a clause */
    bool is_temporary;                            /* it can be put back once the work is done */
    bool is_concession;                           /* the system then accepts a less even cluster */
    const DataSet *data;                          /* NULL: it is for the cluster, or for all data */
    bool with_siblings;                           /* and for the others that the same entry makes */
    const char *risk;                             /* a sentence on what it may cost later; or NULL */
    const Node *node;                             /* NULL: it is no node's own */
    /* Or NULL: the settings of a node's own that would hold it below these values, ending with NULL. */
    const char *const *own_keys;
} Proposal;

typedef struct {
    const Cluster *cluster;
    unsigned symptoms;
    GPtrArray *named_nodes; /* the names of those whose own figures fail */
    GArray *proposals;      /* Proposal */
    Arena *arena;           /* for their texts */
} Consultation;

/* A numeric setting that may help when it is turned one way. */
typedef struct {
    const char *key;
    unsigned symptoms;
    double steps[MOST_PROPOSED_VALUES]; /* in that direction, up to a 0. Rates are in MiB/s, and times in minutes */
    const char *why;                    /* NULL: it is proposed only if the run's `limits` or `holds` name it */
    bool lowers, is_temporary, is_concession;
    double if_unset;
    const char *risk;
    const char *const *own_keys;
} Knob;

void consultation_propose(Consultation *consultation, Proposal proposal);
/* Proposes the steps that lie beyond the present value. `settings` is the struct that the knobs' rows are fields of. */
void consultation_turn_knobs(Consultation *consultation, const Knob *knobs, size_t count, const void *settings);

/* What must leave a node so that a copy can come. */
typedef struct {
    NodeId node;
    bool of_same_data; /* a copy of the same data set */
    double bytes;      /* at least one copy, and at least this much */
} Obstacle;

/* A copy that is missing or must leave, and that only a lack of room keeps from some nodes. */
typedef struct {
    ShardId shard;
    GArray *obstacles; /* Obstacle, one for each of those nodes */
} BlockedCopy;

typedef struct Advisor {
    void (*propose_settings)(void *policy, Consultation *consultation);
    /* Whether a manual move would be accepted, and would break no rule of placement. */
    bool (*may_move)(void *policy, ShardId shard, NodeId from, NodeId to);
    /* Optional: at most `most` BlockedCopy. The arena owns them. */
    GArray *(*blocked_copies)(void *policy, uint32_t most, Arena *arena);
} Advisor;
