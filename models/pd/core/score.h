/* A store's region score (StoreInfo.RegionScore in PD 8.5). */
#pragma once

#include <stdint.h>

typedef struct {
    double capacity_bytes, available_bytes, smoothed_bytes, used_bytes;
} Space;

/* Before the division by the store's weight. */
double score_v1(const Space *space, int64_t size_mib, int64_t delta_mib, double high_space_ratio,
                double low_space_ratio);
double score_v2(const Space *space, int64_t size_mib, int64_t delta_mib, double low_space_ratio);
/* With no more than this free, score_v2 takes its steep branch. */
double score_v2_least_gib(const Space *space, double low_space_ratio);
static inline double score_weighted(double score, double weight)
{
    return weight == 1 ? score : score / (weight > 1e-6 ? weight : 1e-6);
}
