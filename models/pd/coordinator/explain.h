/* Why PD leaves a region or a store as it is, from the filters and scores that made the decisions. */
#pragma once

#include "models/cluster/explanation.h"

extern const Explainer pd_explainer;
