/* Runs of Elasticsearch and OpenSearch with another table of steps than the program's. */
#pragma once

#include "models/cluster/run.h"
#include "models/elasticsearch/routing/routing_allocation.h"

Record *run_with_ops(const Scenario *scenario, uint64_t seed, const AllocatorOps *ops);
/* With this, the records must be the same to the last bit. */
AllocatorOps rule_on_the_same_clock(void);
