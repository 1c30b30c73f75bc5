/* What Elasticsearch 8 expects of a data stream's new write index, from the indices before it. */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* The index has just been made. If it rolls a stream over, this notes that and sets its forecasts. */
void forecast_at_rollover(RoutingAllocation *allocation, DataId index);
/* Busy indexing threads for each copy. */
double forecast_write_load(const RoutingAllocation *allocation, const IndexMetadata *index);
