/* A store's region score (StoreInfo.RegionScore in PD 8.5), and the average of free space that it reads. */
#pragma once

#include <stdint.h>

typedef struct {
    double capacity_bytes, available_bytes, smoothed_bytes, used_bytes;
} Space;

/* Before the division by the store's weight. */
double score_v1(const Space *space, int64_t size_mib, int64_t delta_mib, double high_space_ratio,
                double low_space_ratio);
double score_v2(const Space *space, int64_t size_mib, int64_t delta_mib, double low_space_ratio);
static inline double score_weighted(double score, double weight)
{
    return weight == 1 ? score : score / (weight > 1e-6 ? weight : 1e-6);
}

enum { HULL_LONG = 60, HULL_SHORT = 30, HULL_OUTER = 7 };

/* A Hull moving average. All zeros is empty. Its sums are whole numbers, so that they never drift. */
typedef struct {
    int64_t samples[HULL_LONG];
    int64_t sums[2], weighted_sums[2];
    double inner[HULL_OUTER];
    uint64_t count;
} HullAverage;

/* Returns the new average, in whole bytes. */
double hull_add(HullAverage *average, double bytes);
