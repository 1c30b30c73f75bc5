/* The reports of hot peers, and what is worked out from them for each store.
 *
 * Skips: the reports of a store whose last ones changed nothing; and making its thresholds, sums and lists again.
 * Safe: each is the rule's own function of the store's entries, and those are as they were.
 * Invalidated by: a change of an entry, of its region or of the settings, and a node that goes or comes back.
 */
#pragma once

#include "models/pd/schedulers/hot_scheduler.h"

/* An array by hot_cache_list_id. */
GArray *hot_reports_new(void);
void hot_reports_note_entry(GArray *reports, uint32_t list, unsigned how);
void hot_reports_note_region(GArray *reports, const PdCluster *pd, ShardId region);
/* All may have changed. Also makes room for new stores. */
void hot_reports_stir(GArray *reports, const PdCluster *pd);

/* As hot_scheduler_take_reports. True while some entry may still change by itself. Sets *news if a summary may differ.
 */
bool hot_reports_take(GArray *reports, Scheduling *scheduling, bool *news);
/* As hot_peers_list. The list holds until PD's state changes. */
const HotPeerList *hot_reports_peers(GArray *reports, const HotSolver *solver, NodeId store);
