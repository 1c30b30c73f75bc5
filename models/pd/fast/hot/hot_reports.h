/* The reports of hot peers, and what is worked out from them for each store.
 *
 * Skips: the reports of a store whose last ones changed nothing; making its sums and lists again; and the look at a
 * region's peers and entries when only its load has changed.
 * Safe: each is a function of the store's entries, and those are as they were. A region with the same peers and leader
 * keeps its entries, and gets its first only when the rule's test says so.
 * Invalidated by: a change of an entry, of its region, of a request size or of the settings, and a node that goes or
 * comes back.
 */
#pragma once

#include "models/pd/schedulers/hot_scheduler.h"

typedef struct HotReports HotReports;

HotReports *hot_reports_new(Scheduling *scheduling);
void hot_reports_free(HotReports *reports);
/* `how` has bits of HotChange. */
void hot_reports_note_entry(HotReports *reports, uint32_t entry, unsigned how);
/* It has changed in more than its size or load. */
void hot_reports_note_region(HotReports *reports, ShardId region);
/* Brings all entries up to date, before the settings change. */
void hot_reports_release(HotReports *reports);
/* Brings one region's entries up to date, to be read. */
void hot_reports_release_region(HotReports *reports, ShardId region);
/* All may have changed. Also makes room for new stores. */
void hot_reports_stir(HotReports *reports);

/* As hot_cache_follow for each. They have the same load, and all or none are given up. */
void hot_reports_follow_loads(HotReports *reports, const ShardId *regions, uint32_t count);
/* As hot_scheduler_take_reports. True while some entry may still change by itself. Sets *news if a summary may differ.
 */
bool hot_reports_take(HotReports *reports, bool *news);
/* As hot_peers_list. The list, and its peers' entries, hold until PD's state changes. */
const HotPeerList *hot_reports_peers(HotReports *reports, const HotSolver *solver, NodeId store);
