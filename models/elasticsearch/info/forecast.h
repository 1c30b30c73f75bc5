/* What Elasticsearch 8 expects of a data stream's new write index, from the indices before it. */
#pragma once

#include "models/elasticsearch/routing/allocator.h"

/* The index has just been made. If it rolls a stream over, this notes that and sets its forecasts. */
void forecast_at_rollover(Allocator *allocator, DataId index);
/* Busy indexing threads for each copy. */
double forecast_write_load(const Allocator *allocator, const IndexMetadata *index);
