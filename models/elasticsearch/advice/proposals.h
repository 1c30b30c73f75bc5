/* The settings that may mend a cluster. None concerns replicas, awareness, watermarks or the nodes' exclusion. */
#pragma once

#include "models/cluster/advisor.h"

void allocator_propose_settings(void *policy, Consultation *consultation);
