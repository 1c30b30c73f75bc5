/* Disks, NICs and uplinks as links of the bandwidth solver. Clients take their share first; copying gets the rest. */
#pragma once

#include "models/cluster/mutable.h"

/* Copying keeps this share of a channel however much clients ask for. */
#define LEAST_COPYING_SHARE 0.05

void channels_connect(Cluster *cluster, NodeId id);
/* By the node's labels as they are now. */
void channels_choose_uplinks(Cluster *cluster, NodeId id);
/* Says that the node's speed, load, state or disk has changed. */
void channels_touch(Cluster *cluster, NodeId id);
/* Has every node measured again. */
void channels_touch_all(Cluster *cluster);
/* Hands the changes to the solver, and solves. */
void channels_flush(Cluster *cluster);

double channel_healthy_speed(const NodeSpec *spec, int channel);

/* The uplink channels between two nodes, at most 2 x SCENARIO_MAX_UPLINKS. Returns how many. */
size_t channels_between(Cluster *cluster, NodeId from, NodeId to, Channel **crossed);
