/* The scheduler of scheduler.h that evens out the stores' region scores (balanceRegionScheduler). */
#pragma once

#include "models/pd/schedulers/scheduler.h"

RegionSearch *region_search_new(void);
void region_search_free(RegionSearch *search);
/* Stores, labels, rules or settings have changed. */
void balance_region_reset(Pd *pd);
void balance_region_follow(const Pd *pd, ShardId region);
/* Its timer fires, perhaps after the longest pause that it backs off to. */
void balance_region_note_backoff(const Pd *pd, bool at_longest);

/* The MiB that it takes off a source, or adds to a target, before it compares their scores. */
int64_t balance_region_caution(const Store *store, int64_t tolerant_mib);
Round balance_region_round(Pd *pd, uint32_t round);
