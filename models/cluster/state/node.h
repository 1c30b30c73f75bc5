/* Nodes: their labels, and their coming and going. */
#pragma once

#include "models/cluster/cluster.h"

/* The policy is not told. */
NodeId node_add(Cluster *cluster, const NodeSpec *spec, uint32_t ordinal);
/* Takes a drained node out for good, with whatever idle copies it has. */
void node_remove(Cluster *cluster, NodeId id);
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
/* Whether it has not been removed, and passes the choice's names and labels. */
bool node_is_chosen(const Node *node, const NodeChoice *choice);
void node_relabel(Cluster *cluster, NodeId id, LabelSpecs labels, uint32_t turn);

typedef struct {
    bool crash; /* else a partition */
    bool wipe;
    bool for_good;
} Outage;

/* All the nodes go at once, before the policy hears of the first. */
void nodes_begin_outage(Cluster *cluster, const GArray *nodes, Outage outage);
void nodes_end_outage(Cluster *cluster, const GArray *nodes, Outage outage);
