/* A cluster whose policy places the data as given and then does nothing, for tests that act on it by hand.
 * Its shards are key ranges, and their leaders serve the reads. */
#pragma once

#include "models/cluster/cluster.h"

typedef struct {
    Scenario *scenario;
    Cluster *cluster;
} Still;

/* Every data set has a placement. */
Still still_start(const char *yaml);
void still_clear(Still *still);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Still, still_clear)

/* Fails the test if an invariant is broken. */
void still_check(Cluster *cluster);
/* Checks, and moves the clock on. Nothing is due meanwhile. */
void still_wait(Cluster *cluster, int seconds);
void still_crash(Cluster *cluster, NodeId node);
