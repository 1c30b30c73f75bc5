/* Nodes: their labels, and their coming and going. */
#pragma once

#include "models/cluster/mutable.h"

/* The policy is not told. */
NodeId node_add(Cluster *cluster, const NodeSpec *spec, uint32_t ordinal);
/* Whether it has not been removed, and passes the choice's names and labels. */
bool node_is_chosen(const Node *node, const NodeChoice *choice);
/* The policy is not told. */
void node_set(Cluster *cluster, NodeId id, SettingList values);
void node_relabel(Cluster *cluster, NodeId id, LabelSpecs labels, uint32_t turn);

typedef struct {
    bool crash; /* else a partition */
    bool wipe;
    bool for_good;
} Outage;

/* All the nodes go at once, before the policy hears of the first. */
void nodes_begin_outage(Cluster *cluster, const GArray *nodes, Outage outage);
void nodes_end_outage(Cluster *cluster, const GArray *nodes, Outage outage);
