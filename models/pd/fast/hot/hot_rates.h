/* The loads of the regions that have entries in the hot cache, each with the one before it.
 *
 * All of a region's peers report the same load at the same times. So one record gives the window of each that had a
 * full window of the old load when the load stepped. Few regions of a large cluster ever have entries, so the records
 * are numbered apart from the regions.
 */
#pragma once

#include "models/pd/statistics/hot_cache.h"

enum { MEDIAN_MAJORITY = MEDIAN_WINDOW / 2 + 1 };

/* A region gets one with its first entry, and keeps it. It serves for both flows. */
typedef uint32_t RateId;

typedef struct {
    double bytes_s, keys_s; /* as the hot cache last heard; an entry's own copy may be behind */
    double old_bytes_s;
    uint32_t since; /* the reports that there had been when the load stepped */
    DataId table;
} HotRate;

G_STATIC_ASSERT(sizeof(HotRate) == 3 * sizeof(double) + 2 * sizeof(uint32_t));

/* Bit for bit, as a rate has no padding. */
static inline bool hot_rates_equal(const HotRate *a, const HotRate *b, size_t count)
{
    return memcmp((const char *)a, (const char *)b, count * sizeof *a) == 0;
}

static inline bool hot_rate_equals(const HotRate *a, const HotRate *b)
{
    return hot_rates_equal(a, b, 1);
}

/* Of one flow. */
typedef struct {
    PdCluster *pd;
    HotFlow flow;
    GArray *rates;               /* HotRate, by RateId */
    const GArray *request_bytes; /* double, by table: what the keys were worked out with */
    uint32_t reports;            /* so far; it may wrap around */

    /* Neighbouring rates that are the same in every respect are of one kind. */
    GArray *kinds;          /* uint32_t, by RateId: numbered from 0, in order */
    bool has_kinds;         /* they are few, and no rate has changed since they were found */
    uint64_t kinds_version; /* rises when they are found to be others than before */
} HotRates;

void hot_rates_find_kinds(HotRates *rates);

static inline HotRate *hot_rate_of(const HotRates *rates, RateId id)
{
    return &g_array_index(rates->rates, HotRate, id);
}

static inline double hot_rate_request_bytes(const HotRates *rates, const HotRate *rate)
{
    return g_array_index(rates->request_bytes, double, rate->table);
}

/* The reports that have had the new load. */
static inline uint32_t hot_rate_samples(const HotRates *rates, const HotRate *rate)
{
    return rates->reports - rate->since;
}

static inline double hot_rate_median_bytes_s(const HotRates *rates, const HotRate *rate)
{
    return hot_rate_samples(rates, rate) >= MEDIAN_MAJORITY ? rate->bytes_s : rate->old_bytes_s;
}

static inline double hot_rate_median_keys_s(const HotRates *rates, const HotRate *rate)
{
    return hot_rate_samples(rates, rate) >= MEDIAN_MAJORITY ? rate->keys_s
                                                            : rate->old_bytes_s / hot_rate_request_bytes(rates, rate);
}

/* As if it had always been so. No row may be standing in for one of the region's entries. */
static inline void hot_rate_reset(HotRates *rates, HotRate *rate, double bytes_s)
{
    rates->has_kinds = false;
    rate->bytes_s = rate->old_bytes_s = bytes_s;
    rate->keys_s = bytes_s / hot_rate_request_bytes(rates, rate);
    rate->since = rates->reports - MEDIAN_WINDOW;
}

/* False, and nothing changes, while the window holds two loads already. */
static inline bool hot_rate_step(HotRates *rates, HotRate *rate, double bytes_s)
{
    uint32_t samples = hot_rate_samples(rates, rate);
    if (samples > 0 && samples < MEDIAN_WINDOW)
        return false;
    rates->has_kinds = false;
    if (samples > 0)
        rate->old_bytes_s = rate->bytes_s;
    rate->bytes_s = bytes_s;
    rate->keys_s = bytes_s / hot_rate_request_bytes(rates, rate);
    rate->since = rates->reports;
    return true;
}
