/* The figures in which a sweep's points differ, and whether that is more than noise. */
#pragma once

#include "analysis/studies/study.h"

typedef struct {
    size_t metric;
    const StudyPoint *lowest, *highest; /* a point at which a time has no end is higher than any other */
    bool is_beyond_noise;
} Difference;

/* Those of the headline metrics, most telling first, or if there are none, of the others. The caller frees the list. */
GArray *differences_find(const Study *study);
