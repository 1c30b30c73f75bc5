/* A small row for each entry of a store's list in the hot cache, which stands in for the entry while that is steady.
 *
 * Skips: the reports of a peer that stays hot or stays cold, also through a step of its load. Its entry is not even
 * touched until something reads it. Sums and thresholds take all rows with the same rate at once.
 * Safe: a report leaves the counts of such a peer as they are, and its median goes from the old load to the new with
 * the third. The rule's own test says whether it is warm, and the rule takes every other report.
 * Invalidated by: hot_rows_release, which brings the entry up to date and hands it back to the rule. It must precede
 * any change of the entry, of the settings or of its table's request size.
 */
#pragma once

#include "models/pd/fast/hot/hot_rates.h"
#include "models/pd/statistics/hot_load.h"

typedef struct {
    const HotRates *rates;
    NodeId store;
    GArray *rows;            /* in the order of the store's list */
    uint32_t released, cold; /* rows whose entries the rule has; and those that stay under the thresholds */
    unsigned steps;          /* bit n: a hot row's load stepped with the report that came n before the last */
    bool has_new_loads;      /* since the last report */
    bool needs_review;       /* a load, a threshold or the node's state has changed */
    bool loads_changed;      /* those that the thresholds rest on */

    GArray *groups;         /* one row for all that are of one kind and in one state; empty until they are needed */
    uint64_t kinds_version; /* that the groups rest on */

    bool is_summed, is_led_summed; /* the second is for PeerSums.led alone */
    PeerSums sums;
    double least_bytes_s; /* of any row, when they were summed */
} HotRows;

HotRows hot_rows_new(const HotRates *rates, NodeId store);
void hot_rows_clear(HotRows *rows);

/* The entry has joined the list, left it or changed. `how` has bits of HotChange. */
void hot_rows_note_entry(HotRows *rows, const HotPeerStat *stat, RateId rate, unsigned how);
void hot_rows_release(HotRows *rows, uint32_t position);
/* Brings all entries up to date, to be read. */
void hot_rows_write_back(HotRows *rows);

/* Before a report is counted in the rates: releases the rows that cannot stand in for their entries at it. */
void hot_rows_review(HotRows *rows);
/* After it is counted: as hot_cache_report. False if it changed nothing that is read. */
bool hot_rows_report(HotRows *rows);
/* As hot_peer_sums. */
PeerSums hot_rows_sum(HotRows *rows);
