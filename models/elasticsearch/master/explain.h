/* What _cluster/allocation/explain would say, from the deciders and weights that made the decisions. */
#pragma once

#include "models/cluster/explanation.h"

extern const Explainer allocator_explainer;
