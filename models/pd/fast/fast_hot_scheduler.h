/* The hot scheduler's round, with a memory of the searches that failed.
 *
 * Skips: summing up the stores' loads again, and the targets on which a search has failed.
 * Safe: the search would read the same summary, peers and states, and fail again.
 * Invalidated by: hot_search_forget. A target is also tried again when its state opens, as by a token.
 */
#pragma once

#include "models/pd/fast/hot/hot_reports.h"
#include "models/pd/fast/zone_filter.h"
#include "models/pd/schedulers/round.h"

typedef struct HotSearch HotSearch;

HotSearch *hot_search_new(Scheduling *scheduling, HotReports *reports, const ZoneFilter *zones);
void hot_search_free(HotSearch *search);
/* Something that a search reads has changed, so one that failed is worth repeating. */
void hot_search_forget(HotSearch *search);
Round hot_search_round(HotSearch *search, uint32_t round);
