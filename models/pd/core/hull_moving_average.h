/* The filter through which PD reads free space: a Hull moving average. */
#pragma once

#include <stdint.h>

enum { HULL_LONG = 60, HULL_SHORT = 30, HULL_OUTER = 7 };

/* All zeros is empty. Its sums are whole numbers, so that they never drift. */
typedef struct {
    int64_t samples[HULL_LONG];
    int64_t sums[2], weighted_sums[2];
    double inner[HULL_OUTER];
    uint64_t count;
} HullAverage;

void hull_add(HullAverage *average, double bytes);
/* In whole bytes. It has had a sample. */
double hull_value(const HullAverage *average);
