/* A tier is a group of data nodes that are meant to be alike, such as the hot ones. Skew is measured within one. */
#pragma once

#include "models/cluster/cluster.h"

/* Sets the node's tier from its roles and labels, and adds that tier to the record if it is new. */
void tiers_enrol(Cluster *cluster, Node *node);
/* Adds a finding if some other label looks as if it were meant to name tiers. */
void tiers_review_labels(const Cluster *cluster);
/* NULL for a node that holds no data. */
RecordTier *tier_of(const Cluster *cluster, const Node *node);
