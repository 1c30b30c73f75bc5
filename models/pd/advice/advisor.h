/* The settings that may mend a cluster, and where a peer may be moved. No setting concerns replicas, placement rules,
 * location labels or the space ratios, and none switches a scheduler off. */
#pragma once

#include "models/cluster/advisor.h"

extern const Advisor pd_advisor;
