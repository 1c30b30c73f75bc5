/* What operators will yet do to the stores, which the balancers count as done; and what lingers of finished ones. */
#pragma once

#include "models/pd/core/pd_cluster.h"
#include "models/pd/core/step.h"

FastOpInfluence *fast_op_influence_new(void);
void fast_op_influence_free(FastOpInfluence *fast_influence);

/* Adds a step's influence, or with a sign of -1 takes it off. */
void influence_book(PdCluster *pd, const Step *step, int64_t size_mib, int sign);
/* An operator with these steps has succeeded. */
void influence_remember(PdCluster *pd, const Step *steps, uint32_t count, int64_t size_mib, SimTime start_ns);
/* Drops the lingering influence whose time is up. True if some is left. */
bool influence_expire(PdCluster *pd);
