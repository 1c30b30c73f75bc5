/* The hot solver's loops, in the same order, without what cannot win.
 *
 * Skips: pairs of stores, and peers, whose best possible rank loses; peers and gaps that are under the least rate; and
 * the sources after one that cannot be beaten.
 * Safe: the bounds come from the rule's rank formula, and the rule judges every solution that is left.
 * Invalidated by: nothing, as it keeps nothing.
 */
#pragma once

#include "models/pd/fast/hot/hot_reports.h"
#include "models/pd/fast/zone_filter.h"
#include "models/pd/schedulers/hot_solver.h"

/* `openings` is by position among the targets: the part of its hot_target_state to try. */
void hot_pruning_solve(HotSolver *solver, HotReports *reports, const ZoneFilter *zones, const uint8_t *openings);
