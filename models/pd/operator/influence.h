/* What operators will yet do to the stores, which the balancers count as done; and what lingers of finished ones. */
#pragma once

#include "models/pd/operator/operator.h"

FastOpInfluence *fast_op_influence_new(void);
void fast_op_influence_free(FastOpInfluence *fast_influence);

/* Adds a step's influence, or with a sign of -1 takes it off. */
void influence_book(Pd *pd, const Step *step, int64_t size_mib, int sign);
/* The operator has succeeded. */
void influence_remember(Pd *pd, const Operator *op);
/* Drops the lingering influence whose time is up. True if some is left. */
bool influence_expire(Pd *pd);
