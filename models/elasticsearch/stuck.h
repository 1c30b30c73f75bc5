/* Why a copy stays without a place, or on a node that it should leave. */
#pragma once

#include "models/elasticsearch/allocator.h"

/* For PolicyType.is_stuck. */
bool stuck_explain(void *policy, GString *why);
