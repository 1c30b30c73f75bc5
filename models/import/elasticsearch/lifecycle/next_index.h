/* What each new index of a stream looks like, and the load that it takes. */
#pragma once

#include "models/import/elasticsearch/lifecycle/ageing.h"

/* By `template_settings`; without those, it is like the write index. */
void next_index_shape(const Ageing *ageing, const IndexStream *stream, json_t *template_settings, ImportedData *next);
/* Moves the load that two dumps have measured from the stream's indices to `workload`. */
void next_index_take_load(const IndexStream *stream, json_t *workload);
