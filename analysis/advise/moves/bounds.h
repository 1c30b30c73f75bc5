/* What each node bears, and the most that the expect lines let it bear. */
#pragma once

#include "analysis/advise/goal.h"
#include "analysis/metrics/skew.h"
#include "models/cluster/cluster.h"

/* By Burden. A disk's is in bytes. */
typedef struct {
    double of[BURDENS];
} Burdens;

typedef struct {
    const Cluster *cluster;
    Burdens *borne, *most; /* by node; `most` may be INFINITY */
    Burdens *fixed;        /* by node: the part of `most` that does not depend on the other nodes */
    Burdens *skews;        /* by tier: the most that is allowed */
    Burdens unit;          /* the mean of a node, which makes the burdens comparable */
} NodeBounds;

NodeBounds node_bounds_new(const Cluster *cluster, Aim aim, Arena *arena);
/* What a copy brings to its node. */
Burdens copy_burdens(const Cluster *cluster, ShardId shard, NodeId node);
void node_bounds_shift(NodeBounds *bounds, const Burdens *burdens, NodeId from, NodeId to);
/* A live data node. */
bool node_bounds_cover(const NodeBounds *bounds, NodeId node);

/* How far the node would be past its bounds with `sign` times `added`. */
static inline double node_excess(const NodeBounds *bounds, NodeId node, const Burdens *added, double sign)
{
    double excess = 0;
    for (Burden burden = 0; burden < BURDENS; burden++) {
        double over = bounds->borne[node].of[burden] + sign * added->of[burden] - bounds->most[node].of[burden];
        excess += over > 0 ? over / bounds->unit.of[burden] : 0;
    }
    return excess;
}
