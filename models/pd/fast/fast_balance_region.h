/* balance-region's round, over the caches beside this file.
 *
 * Skips: the sources that have no target, or are proved to have nothing for theirs; the rounds after one in which all
 * were such; fitting a region again that has been found to break its rules; and scoring the stores while only their
 * free space changes, within bounds that leave no source a target.
 * Safe: those visits would be fruitless, and their retry quotas are attenuated as if they had been made.
 * Invalidated by: for a misfit, any change of the region, or a reset. For the bounds, any news, or a store that leaves
 * them.
 */
#pragma once

#include "models/pd/fast/zone_filter.h"
#include "models/pd/schedulers/round.h"

typedef struct RegionSearch RegionSearch;

RegionSearch *region_search_new(Scheduling *scheduling, ZoneFilter *zones);
void region_search_free(RegionSearch *search);
void region_search_add_store(RegionSearch *search);
/* Stores, labels, rules or settings have changed. */
void region_search_reset(RegionSearch *search);
/* Something other than free space may have changed. */
void region_search_stir(RegionSearch *search);
void region_search_note_refill(RegionSearch *search);
void region_search_follow(RegionSearch *search, ShardId region);
/* `backed_off` if it has failed for long enough that a proof of impossibility is worth its cost. */
Round region_search_round(RegionSearch *search, uint32_t round, bool backed_off);
/* True only if no round until then could move a region. Nothing but steady growth has gone on for as long as free space
 * is averaged, and nothing else comes between. */
bool region_search_stays_idle(RegionSearch *search, SimTime until_ns);
