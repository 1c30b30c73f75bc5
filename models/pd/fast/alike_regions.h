/* Regions with the same new load, which a store heartbeat takes in together.
 *
 * Skips: working out the limits of a split and the test for overload for each, and every call in between.
 * Safe: those depend only on the table and the load. A region is taken only if all that the rule would do for its
 * splits is to set a check aside, and that reads nothing of the hot cache.
 * Invalidated by: nothing, as nothing is kept.
 */
#pragma once

#include "models/pd/fast/far_checks.h"
#include "models/pd/fast/hot/hot_reports.h"

/* As PdObservers.loads_reported. */
uint32_t alike_regions_take_in(FarChecks *far, HotReports *reports, const ShardId *regions, uint32_t count);
