/* What must hold in any run of any system. Each function describes the first fault that it finds, or returns NULL.
 * The caller frees the text. */
#pragma once

#include "models/cluster/cluster.h"

/* Between instants, as RunOptions.observe sees the cluster. */
char *cluster_fault(const Cluster *cluster);
/* The record was kept with history. */
char *record_fault(const Record *record);
