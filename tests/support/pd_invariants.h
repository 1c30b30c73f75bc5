/* What must hold of PD's own tables between instants, beside invariants.h. */
#pragma once

#include "models/pd/core/pd_cluster.h"

/* The first fault, or NULL. The caller frees the text. */
char *pd_fault(const PdCluster *pd);
