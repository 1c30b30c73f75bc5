/* When each index was made and rolled over, when the dumps were taken, and so how fast each stream grows. */
#pragma once

#include "models/import/elasticsearch/lifecycle/ageing.h"

/* Sets the dates of the indices, and `now_ms`. Returns whether a dump tells that time; if not, it is estimated. */
bool dates_find(Ageing *ageing);
/* The growth of the stream's primaries in its last week or so; NAN if its indices have no dates. */
double dates_rate_bytes_s(const Ageing *ageing, const IndexStream *stream);
