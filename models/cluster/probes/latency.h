/* What clients feel of the copying: how much longer a request takes on each node, by the model of sim/queueing.
 *
 * A node's slowdown is averaged over fixed windows of time. A snapshot of TiKV lasts about a second and always goes at
 * the same rate, so only a mean tells one each minute from one after another.
 *
 * A node is measured again only when one of its flows starts, ends or changes its rate, or when it is touched while
 * it copies. A window costs time only for the nodes that were slowed in it, and a stretch without a change counts as
 * one.
 */
#pragma once

#include "models/cluster/observers.h"

extern const ClusterObserver latency_probe;

Latency *latency_new(const Cluster *cluster);
void latency_free(Latency *latency);

/* Books the windows up to the end of the run. It comes before recorder_close. */
void latency_close(const Cluster *cluster);
